// strew's own memory pool on each device, and allocations that take back what it keeps when memory runs out.
//
// CUDA's default pool hands its memory to the system at each synchronisation, and mapping it again can take longer than
// a call. That pool's threshold is the user's to set, so strew has a pool that keeps all it has.
#pragma once

#include <cstdint>
#include <string>

#include "../../core/backend.hpp"
#include "device_state.cuh"
#include "policy.cuh"

namespace strew {
namespace detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The pool of the current device. Pools belong to no context, so it outlasts cudaDeviceReset.
inline cudaMemPool_t scratch_pool() {
  device_state& state = state_of(current_device());
  const std::lock_guard<std::mutex> lock(state.mutex);
  if (state.pool != nullptr) return state.pool;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, state.device};
  uint64_t threshold = UINT64_MAX;
  const char* doing = "making a pool for scratch, which .with(allocator) or .with(buffer, bytes) does without,";
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), doing);
  state.pool = pool;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold), doing);
  return pool;
}

inline void trim_pool(size_t kept_bytes) {
  device_state& state = state_of(current_device());
  const std::lock_guard<std::mutex> lock(state.mutex);
  const relaxed_capture relaxed;
  if (state.pool != nullptr) check(cudaMemPoolTrimTo(state.pool, kept_bytes), "trimming the pool of scratch");
}

/// Returns the code of allocate(). If memory runs out, it first empties the pool and tries once more.
template <class Allocate>
cudaError_t retry_after_trimming(cudaStream_t stream, const Allocate& allocate) {
  const cudaError_t code = allocate();
  if (code != cudaErrorMemoryAllocation || is_capturing(stream)) return code;
  cudaGetLastError();
  // The pool can release a block only once the host has seen the end of the call that had it.
  check(cudaStreamSynchronize(stream), "waiting for memory");
  trim_pool(0);
  return allocate();
}

inline void check_allocation(cudaError_t code, size_t bytes, const char* purpose = "") {
  if (code == cudaSuccess) return;
  check(code, ("allocating " + std::to_string(bytes) + " bytes of device memory" + purpose).c_str());
}

/// Owns a call's scratch, which it allocates and frees in the order of `stream`. A device without pools gets it from
/// cudaMalloc, and the call then waits to free it.
class pool_block {
 public:
  pool_block(size_t bytes, cudaStream_t stream)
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

  pool_block(const pool_block&) = delete;

  ~pool_block() {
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

/// Allocates what outlives a call, such as a plan. By default it is not stream-ordered, since its last use may be on
/// any stream.
inline owned_memory allocate_owned(size_t needed, const launch_config& config) {
  const size_t bytes = greatest<size_t>(needed, 1);
  if (config.owned) {
    const std::shared_ptr<void> block = config.owned.take(bytes);
    return {block.get(), {nullptr, block}};
  }
  void* memory = nullptr;
  check_allocation(gpu::retry_after_trimming(config.stream, [&] { return cudaMalloc(&memory, bytes); }), bytes);
  return {memory, {[](void* block) { cudaFree(block); }, nullptr}};
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace detail::gpu

namespace cuda {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Gives the scratch that strew keeps on the current device back to the system, down to `kept_bytes`. It does not wait,
/// and leaves the scratch of calls that may still be running: synchronise first to free it all.
inline void trim_scratch(std::size_t kept_bytes = 0) { detail::gpu::trim_pool(kept_bytes); }

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace cuda
}  // namespace strew
