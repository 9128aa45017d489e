// Picks the kernels of a reduction.
#pragma once

#include "../checks/device_code.cuh"
#include "../groups/sort.cuh"
#include "../runtime/device_memory.cuh"
#include "reduce_atomic.cuh"
#include "reduce_narrow.cuh"
#include "reduce_wide.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The path is traced only after the carries are laid out, so that its kernel can clear their counters.
template <bool MayBeUnsorted, bool MayBeNarrow = true, class Items, class Reducer, class Out>
void reduce_along_path(context& ctx, const problem& call, const Items& items, int64_t sets, const any_groups& groups,
                       const Reducer& reducer, const Out& out) {
  error_reporter& errors = *groups.errors;
  using state = state_t<Reducer>;
  const layout& merged = call.merged;
  constexpr bool may_be_narrow = MayBeNarrow && tile_fits<state>(1);
  const bool is_wide = !may_be_narrow || merged.full_width >= wide_row;
  const int64_t steps = path_steps(call.grouped);
  const bool has_leaves = !is_wide || gpu::has_wide_leaves<Items, state, Out>(merged);
  const int chunk_steps = is_wide ? gpu::wide_chunk_steps<Items>(merged, steps, sizeof(state), has_leaves)
                                  : gpu::narrow_chunk_steps<Items, state>(merged, steps);
  const int64_t chunks = divide_up(steps, chunk_steps);
  if (chunks > carry_tree::most_chunks && !ctx.is_dry_run)  // Nearly always, the memory for so many is lacking first.
    fail<error>({"a call needs ", chunks, " chunks, which is more than one grid holds"});
  const carry_tree tree(static_cast<int>(least<int64_t>(chunks, carry_tree::most_chunks)),
                        is_wide ? wide_fan_for<Items>(merged) : narrow_fan);
  const carries<state> open(ctx.scratch, tree, has_leaves, merged.batches,
                            is_wide ? wide_carry_columns(merged.width, sizeof(state)) : merged.width);
  errors.clear_later(open.counters(merged.batches));

  const merge_path path = gpu::trace<MayBeUnsorted>(ctx, groups, ctx.scratch);
  chunked_job<Reducer, Out> job{
      reducer, out, merged, path, lines_of_batches(call), chunk_steps, open, errors.take_verdicts()};
  job.verdicts.earlier.plan_word = path.abort.plan_word;
  if (is_wide) {
    gpu::reduce_wide_rows(ctx, items, sets, job);
  } else if constexpr (may_be_narrow) {
    gpu::reduce_narrow_rows(ctx, items, sets, job);
  }
}

/// Returns the items as kernels read them. A reducer that uses no values sees only which items are present.
template <class Reducer, class Items>
auto rows_for(const context& ctx, const Items& items, const layout& merged) {
  if constexpr (traits_of<Reducer>::uses_values) {
    gpu::check_item_memory(ctx, items);
    return items.batches(merged);
  } else {
    return presence<decltype(items.batches(merged))>::with_children(items.batches(merged));
  }
}

/// Without `MayBeUnsorted`, neither the sort nor the atomic kernels are compiled.
template <bool MayBeUnsorted, class Items, class Reducer, class Out>
void reduce_groups(context& ctx, const problem& call, const Items& items, const any_groups& groups,
                   const Reducer& reducer, const Out& out) {
  if (call.merged.is_empty() || call.grouped.groups == 0) return groups.check_later();
  const auto rows = gpu::rows_for<Reducer>(ctx, items, call.merged);
  if (call.grouped.items > 0) gpu::check_item_iterator(ctx, rows);
  gpu::check_memory(ctx, call.asked.out_name, out);

  const int64_t sets = gpu::count_weight_sets(call, items);
  if constexpr (MayBeUnsorted) {
    if (gpu::reduce_atomically(ctx, call, rows, sets, groups, reducer, out)) return;
  }
  gpu::reduce_along_path<MayBeUnsorted>(ctx, call, rows, sets, groups, reducer, out);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
