// The bodies of list_plan.cuh.
#pragma once

#include "list_plan.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

template <class...>
STREW_DETAIL_KERNEL void write_permuted(merge_path path, integer_lines index, integer_lines out) {
  const int64_t k = thread_index();
  if (k >= path.items || path.abort.is_set()) return;
  const int64_t position = path[0].position(k);
  out[0].set(k, index.first == nullptr ? position : index[0][position]);
}

STREW_DETAIL_CUDA_COMPILED void write_in_order(const context& ctx, const merge_path& path, const integer_lines& index,
                                               const integer_lines& out) {
  ctx.launch(write_permuted<>, path.items, path, index, out);
}

STREW_DETAIL_CUDA_COMPILED void list_plan(const any_policy& where, const grouping& grouped, const plan_contents& plan,
                                          plan_part part, const integer_lines& out) {
  gpu::run(where, true, [&](context& ctx) {
    if (part == plan_part::offsets || grouped.items > 0) ctx.check_argument("out", out.first);
    error_reporter errors(ctx);
    const any_groups groups = open_groups(ctx, errors, grouped, plan, false);
    if (part == plan_part::offsets) {
      convert_by_path(ctx, groups, group_kind::offsets, out);
    } else {
      write_in_order(ctx, path_of_sorted(ctx, groups, ctx.scratch), {}, out);
    }
    errors.finish();
  });
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
