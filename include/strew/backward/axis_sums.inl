// Finds the axes along which terms are summed.
#pragma once

#include <utility>

#include "axis_sums.hpp"

namespace strew::detail {

/// The problem for sum_rows that adds up values along the axes that are not `kept`, as far as those merge into the
/// columns of a row. The other axes become batches. Bit k stands for axis k.
inline problem sum_along(geometry shape, unsigned kept, int axis, const settings& asked,
                         const argument_list& arguments) {
  const int64_t items = (kept >> axis & 1U) != 0 ? std::exchange(shape.extent[axis], 1) : 1;
  bool has_columns = true;
  for (int k = 0; k < shape.rank; ++k) {
    if ((kept >> k & 1U) != 0 || shape.extent[k] > 0) continue;
    shape.extent[k] = 1;
    has_columns = false;
  }
  grouping grouped{group_kind::size, {}, -1, items, items, 1, asked.skip_out_of_range};
  layout merged = make_layout(shape, grouped, arguments.with_columns, arguments.with_columns_size,
                              kept | arguments.id_axes | arguments.weight_axes);
  merged.axis = grouped.axis = axis;
  if (!has_columns) merged.width = 0;
  return {grouped, merged, asked};
}

/// A dense array for the results of such a problem, with the axes that are not `kept` innermost.
inline geometry partial_sums(const problem& call, int rank, unsigned kept) {
  geometry sums{rank, {1, 1, 1, 1, 1, 1, 1, 1}, {}};
  sums.extent[call.grouped.axis] = call.grouped.items;
  for (int k = 0; k < call.merged.batch_rank; ++k) sums.extent[call.merged.batch_axis[k]] = call.merged.batch_extent[k];
  int64_t step = 1;
  for (const unsigned is_kept : {0U, 1U}) {
    for (int k = rank - 1; k >= 0; --k) {
      if ((kept >> k & 1U) == is_kept) sums.stride[k] = std::exchange(step, capped_product(step, sums.extent[k]));
    }
  }
  return sums;
}

STREW_DETAIL_COMPILED axis_sums find_axis_sums(const geometry& terms, const geometry& out, int axis,
                                               const settings& asked, const argument_list& arguments) {
  unsigned kept = 0;
  for (int k = 0; k < terms.rank; ++k) {
    if ((k < out.rank ? out.extent[k] : 1) == terms.extent[k]) kept |= 1U << k;
  }
  const problem first = sum_along(terms, kept | 1U << axis, axis, asked, arguments);
  const geometry sums = partial_sums(first, terms.rank, kept);
  bool is_final = true;
  for (int k = 0; k < sums.rank; ++k) is_final = is_final && ((kept >> k & 1U) != 0 || sums.extent[k] == 1);
  return {first, sums, kept, is_final};
}

STREW_DETAIL_COMPILED problem sum_of_sums(const axis_sums& found) {
  argument_list arguments;
  arguments.add_rows({"scratch", nullptr, 0, &found.sums});
  return sum_along(found.sums, found.kept, found.first.grouped.axis, checked_before(found.first).asked, arguments);
}

}  // namespace strew::detail
