// The problem of the step put_at_positions, whose axes are in the order of out's memory:
//
//     out = 0;  out[positions[g]] = values[g], for each group g in order, and at each place on the other axes
#pragma once

#include "grouping.hpp"

namespace strew::detail {

/// A distance in each of the step's arrays, in elements.
struct put_offsets {
  int64_t out = 0;
  int64_t values = 0;
  int64_t positions = 0;
  int64_t place = 0;  // Among the distinct elements of the positions, in row-major order

  STREW_DETAIL_INLINE put_offsets plus(int64_t steps, const put_offsets& stride) const {
    return {out + steps * stride.out, values + steps * stride.values, positions + steps * stride.positions,
            place + steps * stride.place};
  }
};

struct put_axis {
  int64_t extent = 1;
  put_offsets stride;
};

/// All axes but the reduced one are merged as far as every array steps through them evenly. A line is the elements
/// along the reduced axis.
struct put_axes {
  put_axis groups;  // It does not move in out.
  int64_t items = 0;
  int64_t item_stride = 0;  // In out

  int64_t lines = 1;
  int rank = 0;
  int inner_rank = 0;             // How many of the others have a shorter stride in out than the items
  put_axis others[max_rank - 1];  // Innermost first

  /// Where a line starts, if only the axes from `first_axis` on count the lines.
  STREW_DETAIL_INLINE put_offsets locate(int64_t line, int first_axis = 0) const {
    put_offsets start;
    for (int k = 0; k < max_rank - 1; ++k) {  // A fixed count stays in registers.
      if (k < first_axis || k >= rank) continue;
      start = start.plus(line % others[k].extent, others[k].stride);
      line /= others[k].extent;
    }
    return start;
  }
};

struct put_problem {
  /// The shapes must have been checked against `grouped`.
  put_problem(const grouping& grouped, const settings& given, const geometry& values, const geometry& positions,
              const geometry& out);

  grouping saved;  // The positions, for messages. They have the range of offsets, but need not ascend.
  settings asked;
  put_axes axes;
};

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "put_problem.inl"
#endif
