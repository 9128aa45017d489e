// Runs the host side of a call twice: a rehearsal that only adds up scratch, then for real, in one allocation.
// So nothing has been launched when memory runs out, and the scratch query cannot disagree with the call.
#pragma once

#include <cstdint>
#include <optional>

#include "../core/backend.hpp"
#include "error.cuh"
#include "policy.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Cuts arrays from one block. Without a block, it hands out null pointers and learns the size.
class arena {
 public:
  static constexpr int64_t alignment = 256;  // That of cudaMalloc, which CUB expects

  arena() = default;
  explicit arena(void* block) : first_((reinterpret_cast<std::uintptr_t>(block) + slack) & ~std::uintptr_t{slack}) {}

  template <class T>
  T* take(int64_t count) {
    const int64_t start = used_;
    used_ = capped_sum(used_, divide_up(capped_product(count, sizeof(T)), alignment) * alignment);
    return first_ == 0 ? nullptr : reinterpret_cast<T*>(first_ + static_cast<std::uintptr_t>(start));
  }

  /// The size of a block, of any alignment, that holds all that was taken.
  size_t bytes() const { return static_cast<size_t>(used_ == 0 ? 0 : used_ + slack); }

 private:
  static constexpr int64_t slack = alignment - 1;

  std::uintptr_t first_ = 0;
  int64_t used_ = 0;
};

struct context {
  conduct how;
  bool checks;  // Not unchecked()
  bool rehearses = true;
  bool has_waited = false;
  arena scratch = {};

  /// What an earlier step took from scratch is still null.
  void check_argument(const char* name, const void* address) const {
    if (address != nullptr && checks && rehearses && how.measured == nullptr) check_reachable(name, address);
  }

  /// Starts at least `threads` threads, in blocks of block_size along x.
  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), int64_t threads,
              const typename type_tag<Parameters>::type&... arguments) const {
    const void* addresses[] = {&arguments...};
    launch_erased(reinterpret_cast<const void*>(kernel), threads, addresses);
  }

  void fill(void* memory, int byte, int64_t bytes) const {
    if (rehearses || bytes == 0) return;
    check(cudaMemsetAsync(memory, byte, static_cast<size_t>(bytes), how.stream), "clearing scratch");
  }

  /// Waits for the stream, and reads a value that its kernels have left.
  template <class T>
  T fetch(const T* on_device) {
    T value{};
    check(cudaMemcpyAsync(&value, on_device, sizeof(T), cudaMemcpyDeviceToHost, how.stream), "running a call");
    // A copy to pageable memory has waited already, unless the driver chose otherwise.
    if (cudaStreamQuery(how.stream) != cudaSuccess) wait();
    has_waited = true;
    return value;
  }

  void wait() const { check(cudaStreamSynchronize(how.stream), "running a call"); }

  /// Waiting or cudaMalloc would spoil the user's capture.
  void refuse_capture(const char* advice) const {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(how.stream, &capture), "querying the stream");
    if (capture == cudaStreamCaptureStatusNone) return;
    fail<cuda_error>({"the stream is being captured: ", advice}, cudaErrorStreamCaptureUnsupported);
  }

 private:
  void launch_erased(const void* kernel, int64_t threads, const void** arguments) const {
    const int64_t blocks = divide_up(threads, block_size);
    if (blocks > INT32_MAX) fail<error>({"a call needs ", blocks, " blocks, which is more than one grid holds"});
    if (rehearses || blocks == 0) return;
    check(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)), dim3(block_size), const_cast<void**>(arguments),
                           0, how.stream),
          "launching a kernel");
  }
};

/// For what outlives a call. Not stream-ordered: its last use may be on any stream.
inline lasting_memory allocate_lasting(size_t needed) {
  const size_t bytes = greatest<size_t>(needed, 1);
  void* memory = nullptr;
  check_allocation(cudaMalloc(&memory, bytes), bytes);
  return {memory, [](void* block) { cudaFree(block); }};
}

/// Holds a call's scratch. The general form serves allocators.
template <class Source>
class lease {
 public:
  lease(const Source& source, size_t bytes, cudaStream_t /*stream*/)
      : allocator_(source),
        count_((bytes + sizeof(typename Source::value_type) - 1) / sizeof(typename Source::value_type)),
        block_(allocator_.allocate(count_)) {}
  lease(const lease&) = delete;
  ~lease() { allocator_.deallocate(block_, count_); }

  void* memory() const { return detail::raw_pointer(block_); }

 private:
  Source allocator_;
  size_t count_;
  decltype(std::declval<Source&>().allocate(size_t{})) block_;
};

template <>
class lease<stream_ordered> {
 public:
  lease(stream_ordered /*source*/, size_t bytes, cudaStream_t stream) : stream_(stream) {
    check_allocation(cudaMallocAsync(&block_, bytes, stream), bytes);
  }
  lease(const lease&) = delete;
  ~lease() { cudaFreeAsync(block_, stream_); }

  void* memory() const { return block_; }

 private:
  cudaStream_t stream_;
  void* block_ = nullptr;
};

template <>
class lease<fixed_buffer> {
 public:
  lease(const fixed_buffer& buffer, size_t bytes, cudaStream_t /*stream*/) : block_(buffer.memory) {
    if (buffer.bytes >= bytes) return;
    fail<cuda_error>({"the call needs ", bytes, " bytes of scratch, but the buffer has ", buffer.bytes,
                      ": ask strew::cuda::scratch_bytes"},
                     cudaErrorMemoryAllocation);
  }

  void* memory() const { return block_; }

 private:
  void* block_;
};

/// Calls work(context) for the rehearsal and then for real.
template <class Source, class Work>
void run(const policy<Source>& where, bool checks, const Work& work) {
  const auto& [how, source] = access::inside(where);
  context call{how, checks};
  work(call);
  const size_t bytes = call.scratch.bytes();
  if (how.measured != nullptr) {
    *how.measured = greatest(*how.measured, bytes);
    return;
  }
  if (how.waits) call.refuse_capture("use strew::cuda::par_nosync");

  std::optional<lease<Source>> block;
  if (bytes > 0) {
    void* memory = block.emplace(source, bytes, how.stream).memory();
    if (memory == nullptr) check_allocation(cudaErrorMemoryAllocation, bytes);
    if constexpr (!std::is_same_v<Source, stream_ordered>) call.check_argument("scratch", memory);
    call.scratch = arena(memory);
  }
  call.rehearses = false;
  work(call);
  if (how.waits && !call.has_waited) call.wait();
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
