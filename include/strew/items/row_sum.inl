// The parts of row_sum that need no types.
#pragma once

#include "row_sum.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED int rank_of_row_sums(int rank) {
  if (rank < 2)
    fail<shape_error>({"row_sum needs items of rank 2 or more, such as [n, d], but these have rank ", rank});
  return rank - 1;
}

STREW_DETAIL_COMPILED geometry shape_of_row_sums(geometry items) {
  items.rank = greatest(items.rank - 1, 1);
  return items;
}

STREW_DETAIL_COMPILED void list_row_sums(const geometry& sums, const argument_list& child, argument_list& inputs) {
  if (((child.counted_axes | child.weight_axes) >> sums.rank & 1U) != 0) {
    fail<shape_error>(
        {"row_sum needs weights and groups that are the same all along the last axis; multiply with * instead"});
  }
  for (size_t k = 0; k < child.size; ++k) inputs.add(child.all[k]);  // None is in step: a sum reads other columns.
  inputs.with_columns[inputs.with_columns_size++] = &sums;
  inputs.id_axes |= child.id_axes;
  inputs.weight_axes |= child.weight_axes;
  inputs.counted_axes |= child.counted_axes;
}

STREW_DETAIL_COMPILED row_sum_layout row_sum_layout::of(const layout& call, const geometry& child) {
  const int summed = clamp(child.rank, 1, max_rank) - 1;  // The bounds always hold, but analysers cannot tell.
  const auto has_axis = [&](int axis) { return axis >= 0 && axis < summed && child.extent[axis] > 1; };
  row_sum_layout inner{call, 0, has_axis(call.column_axis)};
  layout& merged = inner.merged;
  merged.column_axis = summed;
  merged.width = merged.full_width = child.extent[summed];
  // Some coordinate is free, since the items, the slices and the summed axis are no batches.
  merged.batch_rank = max_batch_rank;
  for (int k = max_batch_rank - 1; k >= 0; --k) {
    if (k < call.batch_rank && has_axis(call.batch_axis[k])) continue;
    merged.batch_axis[k] = -1;
    inner.slice_coordinate = k;
  }
  if (inner.varies) merged.batch_axis[inner.slice_coordinate] = call.column_axis;
  return inner;
}

}  // namespace strew::detail
