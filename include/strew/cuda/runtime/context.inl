// The bodies of context.cuh.
#pragma once

#include <cstdint>

#include "context.cuh"
#include "device_state.cuh"
#include "reachable.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

inline void wait_if_busy(cudaStream_t stream) {
  if (cudaStreamQuery(stream) != cudaSuccess) check(cudaStreamSynchronize(stream), "running a call");
}

/// Takes the block from the policy's allocator, its buffer or strew's pool, whichever it has first.
STREW_DETAIL_CUDA_COMPILED void* context::allocate_scratch(size_t bytes) {
  if (config.scratch) {
    from_allocator_ = config.scratch.take(bytes);
    return from_allocator_.get();
  }
  if (!config.has_buffer) return from_pool_.emplace(bytes, config.stream).memory();
  if (config.buffer_bytes < bytes) {
    fail<cuda_error>({"the call needs ", bytes, " bytes of scratch, but the buffer has ", config.buffer_bytes,
                      ": ask strew::cuda::scratch_bytes"},
                     cudaErrorMemoryAllocation);
  }
  return config.buffer;
}

STREW_DETAIL_CUDA_COMPILED bool context::start() {
  const size_t bytes = scratch.bytes();
  if (config.measured != nullptr) {
    *config.measured = greatest(*config.measured, bytes);
    return false;
  }
  if (config.waits) refuse_capture(config.stream, "use strew::cuda::par_nosync");

  // The fault that the device has kept is thrown before any launch, so a call that throws another's has done nothing.
  // A call that waits anyway does so here too, to see the faults of all the work before it on its stream.
  device_state& device = state_of(current_device());
  if (config.waits && may_keep_faults(device)) wait_if_busy(config.stream);
  throw_kept_fault(device, "an earlier call's ");
  if (checks && !config.waits && config.slot == nullptr) config.slot = mapped_slot(device);

  void* block = nullptr;
  if (bytes > 0) {
    block = allocate_scratch(bytes);
    if (block == nullptr) check_allocation(cudaErrorMemoryAllocation, bytes);
    if (config.scratch || config.has_buffer) check_argument("scratch", block);
  }
  scratch = arena(block, bytes, config.allocate_array);
  is_dry_run = false;
  return true;
}

STREW_DETAIL_CUDA_COMPILED void context::check_argument(const char* name, const void* address) const {
  if (address != nullptr && checks && is_dry_run && config.measured == nullptr) {
    check_reachable(name, address, config.stream);
  }
}

STREW_DETAIL_CUDA_COMPILED void context::fill(void* memory, int byte, int64_t bytes) const {
  if (is_dry_run || bytes == 0) return;
  check(cudaMemsetAsync(memory, byte, static_cast<size_t>(bytes), config.stream), "clearing scratch");
}

STREW_DETAIL_CUDA_COMPILED void context::wait() const { check(cudaStreamSynchronize(config.stream), "running a call"); }

STREW_DETAIL_CUDA_COMPILED void context::launch_erased(const void* kernel, int64_t threads,
                                                       const void** arguments) const {
  const int64_t blocks = divide_up(threads, block_size);
  if (blocks > INT32_MAX) fail<error>({"a call needs ", blocks, " blocks, which is more than one grid holds"});
  if (is_dry_run || blocks == 0) return;
  check(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)), dim3(block_size), const_cast<void**>(arguments),
                         0, config.stream),
        "launching a kernel");
}

STREW_DETAIL_CUDA_COMPILED void context::fetch_bytes(void* to, const void* on_device, size_t bytes) {
  check(cudaMemcpyAsync(to, on_device, bytes, cudaMemcpyDeviceToHost, config.stream), "running a call");
  wait_if_busy(config.stream);  // A copy to pageable memory has waited already, unless the driver chose otherwise.
  has_waited = true;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
