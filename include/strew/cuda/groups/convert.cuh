// Conversions between offsets, lengths and sorted ids. To or from ids they read the path, a thread for each step.
#pragma once

#include "any_groups.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Converts offsets or lengths to the other of the two.
STREW_DETAIL_CUDA_COMPILED void convert_offsets(const context& ctx, const any_groups& groups, group_kind target,
                                                const integer_lines& out);

/// Converts to or from sorted ids.
STREW_DETAIL_CUDA_COMPILED void convert_by_path(context& ctx, const any_groups& groups, group_kind target,
                                                const integer_lines& out);

/// Returns the group of each item of a path, as sorted ids in scratch.
STREW_DETAIL_CUDA_COMPILED integer_lines ids_on_path(context& ctx, const grouping& grouped, const merge_path& path);

template <group_kind Target, class Groups, class Out>
void convert(const any_policy& where, const grouping& grouped, const Groups& groups, const Out& out) {
  grouping of_out = grouped;
  of_out.ids = out.shape;
  const integer_lines results = gpu::strided_lines(out.first, layout_of_lines(of_out), out.shape);
  gpu::run(where, true, [&](context& ctx) {
    entries source(grouped, gpu::erase_type(ctx, groups.ids.first, grouped));
    source.must_cover_items = is_per_item(Target);
    source.largest_result = results.largest();
    if (out.shape.size() > 0) ctx.check_argument("out", out.first);
    error_reporter errors(ctx);
    const any_groups given = gpu::open_entries<Groups::kind>(ctx, errors, grouped, source, false);
    if (out.shape.size() == 0) {
      given.check_later();
    } else if constexpr (is_per_item(Target) || has_ids<Groups>) {
      convert_by_path(ctx, given, Target, results);
    } else {
      convert_offsets(ctx, given, Target, results);
    }
    errors.finish();
  });
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "convert.inl"
#endif
