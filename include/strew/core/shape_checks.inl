// The checks of shapes.
#pragma once

#include "shape_checks.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED bool has_shape(const geometry& array, const geometry& shape, int axis, int64_t extent) {
  bool same = array.rank == shape.rank;
  for (int k = 0; same && k < shape.rank; ++k) same = array.extent[k] == (k == axis ? extent : shape.extent[k]);
  return same;
}

STREW_DETAIL_COMPILED bool same_extents(const geometry& a, const geometry& b) { return has_shape(a, b, -1, 0); }

STREW_DETAIL_COMPILED void check_row_for_each_group(const footprint& per_group, const footprint& per_item,
                                                    const geometry& shape, const grouping& grouped) {
  if (has_shape(*per_group.shape, shape, grouped.axis, grouped.groups)) return;
  const bool is_one_flat = (per_group.shape->rank == 1) != (shape.rank == 1);
  fail<shape_error>({per_group.name, " has shape ", to_text(*per_group.shape), " and ", per_item.name, " ",
                     to_text(*per_item.shape), ": they must agree but for ", grouped.groups, " groups along axis ",
                     grouped.axis, is_one_flat ? needs_a_view : ""});
}

STREW_DETAIL_COMPILED void check_same_extents(const char* name, const geometry& shape, const char* other_name,
                                              const geometry& other) {
  if (same_extents(shape, other)) return;
  fail<shape_error>(
      {name, " has shape ", to_text(shape), " and ", other_name, " ", to_text(other), ": they must agree"});
}

STREW_DETAIL_COMPILED void check_has_axis(const char* name, const geometry& per_group, int axis) {
  if (axis < per_group.rank) return;
  fail<shape_error>({name, " has shape ", to_text(per_group), ", but needs an axis ", axis, " for the groups"});
}

STREW_DETAIL_COMPILED grouping grouping_of_arguments(const group_spec& spec, const settings& asked,
                                                     const footprint& per_item, const footprint& per_group) {
  const int axis = reduced_axis(spec, asked, per_item.shape->rank);
  check_has_axis(per_group.name, *per_group.shape, axis);
  return make_grouping(spec, asked, *per_item.shape, axis, per_group.shape->extent[axis]);
}

STREW_DETAIL_COMPILED geometry without_spare_columns(geometry items, const geometry& out, const grouping& grouped,
                                                     unsigned kept) {
  for (int k = items.rank - 1; k >= 0; --k) {
    const bool has_no_ids = k < grouped.ids.rank && grouped.ids.extent[k] == 0;
    if (k == grouped.axis || has_no_ids || grouped.varies_along(k) || (kept >> k & 1U) != 0) continue;
    if (k >= out.rank && k == items.rank - 1) --items.rank;
    if (k < out.rank && out.extent[k] == 1) items.extent[k] = 1;
  }
  return items;
}

/// Puts the longest batch axis first, if a loop along the innermost one would cover only a few values.
inline void lead_with_long_axis(layout& merged, int64_t items) {
  constexpr int64_t few_batches = 16;
  constexpr int64_t few_values = 256;
  const int64_t innermost = merged.batch_extent[0];
  if (innermost >= few_batches || capped_product(items, innermost * merged.width) > few_values) return;
  for (int k = 1; k < merged.batch_rank; ++k) {
    if (merged.batch_extent[k] <= merged.batch_extent[0]) continue;
    std::swap(merged.batch_axis[k], merged.batch_axis[0]);
    std::swap(merged.batch_extent[k], merged.batch_extent[0]);
  }
}

STREW_DETAIL_COMPILED problem merge_axes(const geometry& shape, const grouping& grouped, const settings& asked,
                                         const argument_list& arguments) {
  problem call{grouped,
               make_layout(shape, grouped, arguments.with_columns, arguments.with_columns_size,
                           arguments.id_axes | arguments.weight_axes),
               asked};
  layout& merged = call.merged;
  merged.weight_axes = arguments.weight_axes & ~arguments.id_axes;
  if (asked.follows_strides && merged.batch_rank > 1) lead_with_long_axis(merged, grouped.items);
  return call;
}

STREW_DETAIL_COMPILED problem check_reduction(const group_spec& spec, const settings& asked, const geometry& item_shape,
                                              const argument_list& arguments, size_t outputs, bool only_counts,
                                              unsigned counts) {
  const footprint items{"items", nullptr, 0, &item_shape};
  const grouping grouped = grouping_of_arguments(spec, asked, items, arguments.all[0]);
  const auto narrowed = [&](size_t k) {
    return without_spare_columns(item_shape, *arguments.all[k].shape, grouped, arguments.counted_axes);
  };
  for (size_t k = 0; k < outputs; ++k) {
    if (only_counts || (counts >> k & 1U) != 0) {
      check_row_for_each_group(arguments.all[k], items, narrowed(only_counts ? 0 : k), grouped);
    } else {
      check_row_for_each_group(arguments.all[k], items, item_shape, grouped);
    }
  }
  check_overlap(arguments.all, outputs, arguments.size);
  if (only_counts) return merge_axes(narrowed(0), grouped, asked, arguments);
  return merge_axes(item_shape, grouped, asked, arguments);
}

STREW_DETAIL_COMPILED grouping check_gather(const group_spec& spec, const settings& asked, const footprint& out,
                                            const footprint& per_group, const footprint& ids) {
  const grouping grouped = grouping_of_arguments(spec, asked, out, per_group);
  check_row_for_each_group(per_group, out, *out.shape, grouped);
  const footprint arguments[] = {out, per_group, ids};
  check_overlap(arguments, 1, 3);
  return grouped;
}

}  // namespace strew::detail
