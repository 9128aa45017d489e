// Makes a plan.
#pragma once

#include "grouper.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

inline arena allocate_plan(const context& ctx, plan_contents& plan, size_t bytes) {
  plan.memory = allocate_lasting(bytes, ctx.config.stream);
  plan.device = current_device();
  return arena(plan.memory.get());
}

/// Moves the order out of scratch.
inline void keep_order(const context& ctx, const grouping& grouped, arena& lasting, merge_path& path) {
  uint32_t* order = lasting.take<uint32_t>(entry_count(grouped));
  const auto bytes = static_cast<size_t>(entry_count(grouped)) * sizeof(uint32_t);
  if (!ctx.is_dry_run && bytes > 0) {
    check(cudaMemcpyAsync(order, path.order, bytes, cudaMemcpyDeviceToDevice, ctx.config.stream), "making a plan");
  }
  path.order = order;
}

template <class Groups>
void fill_plan(context& ctx, const grouping& grouped, const Groups& groups, grouper<Groups>& given, arena& lasting,
               plan_contents& plan) {
  if constexpr (is_per_item(Groups::kind) || Groups::kind == group_kind::size) {
    plan.path = given.path();
  } else {
    given.checked_entries();
    plan.copy = gpu::copy_lines(ctx, groups.ids.first, grouped, lasting.take<int64_t>(entry_count(grouped)));
  }
  if constexpr (Groups::kind == group_kind::index) keep_order(ctx, grouped, lasting, plan.path);
}

template <class Policy, class Groups>
cuda::plan make_plan(const Policy& where, const grouping& grouped, const settings& asked, const Groups& groups) {
  const auto plan = std::make_shared<plan_contents>();
  plan->description = plan_spec(grouped, asked);
  arena lasting;
  gpu::run(where, !asked.unchecked, [&](context& ctx) {
    if (!ctx.is_dry_run) {
      ctx.refuse_capture("make the plan beforehand");
      lasting = allocate_plan(ctx, *plan, lasting.bytes());
    }
    error_reporter errors(ctx, lasting);
    gpu::close_with_groups(errors, grouped, groups, [&](grouper<Groups>& given) {
      gpu::fill_plan(ctx, grouped, groups, given, lasting, *plan);
    });
    if (plan->has_path()) plan->found = errors.unheard_findings();
  });
  return access::make<cuda::plan>(plan);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
