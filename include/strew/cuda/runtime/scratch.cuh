// A call's scratch: one block, from the source that its policy names, which is cut into arrays.
#pragma once

#include <cstdint>

#include "memory_pool.cuh"
#include "policy.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Cuts arrays from one block. Without a block, it hands out null pointers and learns the size.
class arena {
 public:
  static constexpr int64_t alignment = 256;  // That of cudaMalloc, which CUB expects

  arena() = default;
  explicit arena(void* block, void* (*allocate_array)(size_t) = nullptr)
      : first_((reinterpret_cast<std::uintptr_t>(block) + slack) & ~std::uintptr_t{slack}),
        allocate_array_(allocate_array) {}

  template <class T>
  T* take(int64_t count) {
    const int64_t start = used_;
    used_ = capped_sum(used_, divide_up(capped_product(count, sizeof(T)), alignment) * alignment);
    if (allocate_array_ != nullptr && count > 0)
      return static_cast<T*>(allocate_array_(static_cast<size_t>(count) * sizeof(T)));
    return first_ == 0 ? nullptr : reinterpret_cast<T*>(first_ + static_cast<std::uintptr_t>(start));
  }

  /// The size of a block, of any alignment, that holds all that was taken.
  size_t bytes() const { return static_cast<size_t>(used_ == 0 ? 0 : used_ + slack); }

 private:
  static constexpr int64_t slack = alignment - 1;

  std::uintptr_t first_ = 0;
  void* (*allocate_array_)(size_t) = nullptr;  // See conduct
  int64_t used_ = 0;
};

/// Holds a call's scratch. The general form serves allocators.
template <class Source>
class scratch_block {
 public:
  scratch_block(const Source& source, size_t bytes, cudaStream_t /*stream*/)
      : allocator_(source),
        count_((bytes + sizeof(typename Source::value_type) - 1) / sizeof(typename Source::value_type)),
        block_(allocator_.allocate(count_)) {}
  scratch_block(const scratch_block&) = delete;
  ~scratch_block() { allocator_.deallocate(block_, count_); }

  void* memory() const { return detail::raw_pointer(block_); }

 private:
  Source allocator_;
  size_t count_;
  decltype(std::declval<Source&>().allocate(size_t{})) block_;
};

/// Takes it from strew's pool. A device without pools gets it from cudaMalloc, and the call then waits to free it.
template <>
class scratch_block<stream_ordered> {
 public:
  scratch_block(stream_ordered /*source*/, size_t bytes, cudaStream_t stream)
      : stream_(stream), is_pooled_(device_has(cudaDevAttrMemoryPoolsSupported)) {
    if (!is_pooled_) {
      refuse_capture(stream, "this device has no memory pools, so give the policy scratch by .with(buffer, bytes)");
    }
    const relaxed_capture relaxed;
    const cudaError_t code = gpu::retry_after_trimming(stream, [&] {
      return is_pooled_ ? cudaMallocFromPoolAsync(&block_, bytes, scratch_pool(), stream) : cudaMalloc(&block_, bytes);
    });
    check_allocation(code, bytes, " for scratch, which .with(allocator) or .with(buffer, bytes) can supply instead,");
  }
  scratch_block(const scratch_block&) = delete;
  ~scratch_block() {
    const relaxed_capture relaxed;
    if (is_pooled_) {
      cudaFreeAsync(block_, stream_);
    } else {
      cudaStreamSynchronize(stream_);
      cudaFree(block_);
    }
  }

  void* memory() const { return block_; }

 private:
  cudaStream_t stream_;
  bool is_pooled_;
  void* block_ = nullptr;
};

template <>
class scratch_block<fixed_buffer> {
 public:
  scratch_block(const fixed_buffer& buffer, size_t bytes, cudaStream_t /*stream*/) : block_(buffer.memory) {
    if (buffer.bytes >= bytes) return;
    fail<cuda_error>({"the call needs ", bytes, " bytes of scratch, but the buffer has ", buffer.bytes,
                      ": ask strew::cuda::scratch_bytes"},
                     cudaErrorMemoryAllocation);
  }

  void* memory() const { return block_; }

 private:
  void* block_;
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
