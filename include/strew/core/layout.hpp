// Merges a call's axes into three, (batch, item, column), which is all that kernels know.
#pragma once

#include "geometry.hpp"
#include "grouping.hpp"

namespace strew::detail {

inline constexpr int max_batch_rank = max_rank - 1;

/// The coordinates of one batch.
struct batch_index {
  int rank;
  int64_t at[max_batch_rank];
};

/// One array's strides along the merged axes. A row is an item, or a group's result.
struct addressing {
  int64_t batch[max_batch_rank];
  int64_t row;
  int64_t column;

  STREW_DETAIL_INLINE int64_t offset(const batch_index& index) const {
    int64_t total = 0;
    if (index.rank == 0) return total;
    for (int k = 0; k < max_batch_rank; ++k) total += index.at[k] * batch[k];  // A fixed count stays in registers.
    return total;
  }
};

/// The columns are the innermost axes after the reduced one that share their grouping and that every array steps
/// through evenly. All other axes make up the batches.
struct layout {
  int64_t batches = 1;
  int64_t width = 1;

  /// The width if strides were no obstacle to merging. Whatever fixes the order of additions must go by this.
  int64_t full_width = 1;

  unsigned weight_axes = 0;  // Bit k is set if weights vary along axis k, and no ids of the items do.

  int axis = 0;
  int column_axis = -1;
  int batch_rank = 0;
  int batch_axis[max_batch_rank] = {};  // Innermost first
  int64_t batch_extent[max_batch_rank] = {};

  bool is_empty() const { return batches == 0 || width == 0; }

  STREW_DETAIL_INLINE batch_index locate(int64_t batch) const {
    batch_index index{batch_rank, {}};
    for (int k = 0; k < max_batch_rank; ++k) {
      if (k < batch_rank) {
        index.at[k] = batch % batch_extent[k];
        batch /= batch_extent[k];
      }
    }
    return index;
  }

  /// `array` is on the items' axes, and broadcasts where its extent is 1 or its rank ends.
  addressing address(const geometry& array) const {
    const auto step = [&](int k) { return k >= 0 && array.varies_along(k) ? array.stride[k] : 0; };
    addressing result{{}, step(axis), step(column_axis)};
    for (int k = 0; k < batch_rank; ++k) result.batch[k] = step(batch_axis[k]);
    return result;
  }
};

/// `shape` gives the extents, and `arrays` are all that the call steps through along the columns. Bit k of `batch_axes`
/// keeps axis k out of them.
inline layout make_layout(const geometry& shape, const grouping& grouped, const geometry* const* arrays, size_t count,
                          unsigned batch_axes = 0) {
  layout merged;
  merged.axis = grouped.axis;
  const auto continues_columns = [&](int k) {
    for (size_t j = 0; j < count; ++j) {
      const geometry& array = *arrays[j];
      const int64_t outer = array.varies_along(k) ? array.stride[k] : 0;
      const int64_t inner = array.varies_along(merged.column_axis) ? array.stride[merged.column_axis] : 0;
      if (outer % merged.width != 0 || outer / merged.width != inner) return false;
    }
    return true;
  };
  for (int k = shape.rank - 1; k >= 0; --k) {
    const int64_t extent = shape.extent[k];
    if (k == grouped.axis || extent == 1) continue;
    const bool is_shared = k > grouped.axis && extent > 0 && !grouped.varies_along(k) && (batch_axes >> k & 1U) == 0;
    if (is_shared) merged.full_width *= extent;
    if (is_shared && (merged.column_axis < 0 || continues_columns(k))) {
      if (merged.column_axis < 0) merged.column_axis = k;
      merged.width *= extent;
    } else {
      merged.batch_axis[merged.batch_rank] = k;
      merged.batch_extent[merged.batch_rank++] = extent;
      merged.batches *= extent;
    }
  }
  return merged;
}

}  // namespace strew::detail
