// Makes a plan.
#pragma once

#include <memory>

#include "sort.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Gives a plan its memory, and returns the arena that cuts it. Throws if the stream is being captured.
STREW_DETAIL_CUDA_COMPILED arena allocate_plan(const context& ctx, plan_contents& plan, size_t bytes);

/// Copies the order of a path from scratch to `owned`.
STREW_DETAIL_CUDA_COMPILED void keep_order(const context& ctx, const grouping& grouped, arena& owned, merge_path& path);

template <class Groups>
cuda::plan make_plan(const any_policy& where, const grouping& grouped, const settings& asked, const Groups& groups) {
  const auto plan = std::make_shared<plan_contents>();
  plan->description = plan_spec(grouped, asked);
  arena owned;
  gpu::run(where, !asked.unchecked, [&](context& ctx) {
    if (!ctx.is_dry_run) owned = allocate_plan(ctx, *plan, owned.bytes());
    error_reporter errors(ctx, owned);
    const any_groups given = open_groups(ctx, errors, grouped, groups, asked.unchecked);
    if constexpr (is_per_item(Groups::kind) || Groups::kind == group_kind::size) {
      plan->path = with_abort(gpu::trace<is_unsorted_index<Groups>>(ctx, given, owned), given);
      if (given.is_unsorted()) keep_order(ctx, grouped, owned, plan->path);
      if (!ctx.config.waits) plan->record = errors.record();  // Else this call throws the fault.
    } else {
      given.check_later();
      plan->copy = gpu::copy_lines(ctx, groups.ids.first, grouped, owned.take<int64_t>(entry_count(grouped)));
    }
    errors.finish();
  });
  return access::make<cuda::plan>(plan);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "make_plan.inl"
#endif
