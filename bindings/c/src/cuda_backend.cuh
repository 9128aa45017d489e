// The policy and the handles' types of CUDA.
#pragma once

#include <memory>
#include <strew/cuda.cuh>
#include <string>

#include "status.hpp"
#include "strew_c.h"

namespace strew::c {
inline namespace on_cuda {

using plan_type = cuda::plan;
using graph_type = graph<plan_type>;

// A block from one of the allocators of a strew_how. It has a copy of the allocator, since a handle outlives the call.
template <const strew_allocator* strew_how::*Allocator>
std::shared_ptr<void> block_from(const void* erased_how, std::size_t bytes) {
  const strew_how& how = *static_cast<const strew_how*>(erased_how);
  const strew_allocator from = *(how.*Allocator);
  if (from.allocate == nullptr || from.deallocate == nullptr) {
    throw std::invalid_argument("an allocator must have both allocate and deallocate");
  }
  void* const block = from.allocate(from.context, bytes, how.device, how.stream);
  if (block == nullptr)
    throw out_of_memory("the allocator has no " + std::to_string(bytes) + " bytes of device memory");
  const std::shared_ptr<void> owner(block, [from, bytes, device = how.device, stream = how.stream](void* given) {
    from.deallocate(from.context, given, bytes, device, stream);
  });
  // A call checks its scratch itself.
  if constexpr (Allocator == &strew_how::handles) {
    detail::gpu::check_reachable("a handle's block", block, static_cast<cudaStream_t>(how.stream));
  }
  return owner;
}

// It refers to `how`. Whether it waits and where memory comes from are not part of its type, so one kernel serves all.
template <strew_policy Policy>
auto policy_of(const strew_how& how) {
  static_assert(Policy == strew_cuda, "strew: nvcc compiles only the kernels whose names end in -cuda.");
  detail::gpu::policy_config config{(how.options & strew_no_wait) == 0};
  config.stream = static_cast<cudaStream_t>(how.stream);
  detail::gpu::memory_sources sources;
  if (how.scratch != nullptr) sources.scratch = {&how, block_from<&strew_how::scratch>};
  if (how.handles != nullptr) sources.owned = {&how, block_from<&strew_how::handles>};
  return detail::gpu::policy<detail::gpu::memory_sources>(config, sources);
}

}  // namespace on_cuda
}  // namespace strew::c
