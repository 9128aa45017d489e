// The bodies of make_plan.cuh.
#pragma once

#include "../runtime/memory_pool.cuh"
#include "make_plan.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

STREW_DETAIL_CUDA_COMPILED arena allocate_plan(const context& ctx, plan_contents& plan, size_t bytes) {
  refuse_capture(ctx.config.stream, "make the plan beforehand");
  plan.memory = allocate_owned(bytes, ctx.config);
  plan.device = current_device();
  return {plan.memory.get(), bytes};
}

STREW_DETAIL_CUDA_COMPILED void keep_order(const context& ctx, const grouping& grouped, arena& owned,
                                           merge_path& path) {
  uint32_t* order = owned.take<uint32_t>(entry_count(grouped));
  const auto bytes = static_cast<size_t>(entry_count(grouped)) * sizeof(uint32_t);
  if (!ctx.is_dry_run && bytes > 0) {
    check(cudaMemcpyAsync(order, path.order, bytes, cudaMemcpyDeviceToDevice, ctx.config.stream), "making a plan");
  }
  path.order = order;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
