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
    return index.rank == 0 ? 0 : offset(index, std::make_index_sequence<max_batch_rank - 1>{});
  }

 private:
  /// Has no loop, so that the terms stay in registers, and a loop along the first coordinate can hoist all others.
  template <size_t... K>
  STREW_DETAIL_INLINE int64_t offset(const batch_index& index, std::index_sequence<K...> /*later*/) const {
    return ((index.at[K + 1] * batch[K + 1]) + ...) + index.at[0] * batch[0];
  }
};

/// How a call's axes merge into batches, items and columns.
///
/// The columns are the innermost axes inside the reduced one that share their grouping and that every array steps
/// through evenly. All other axes make up the batches.
struct layout {
  int64_t batches = 1;
  int64_t width = 1;

  /// The width that arrays without gaps would have. Choices that fix the order of additions use it, so that the bits
  /// of a result do not depend on gaps.
  int64_t full_width = 1;
  int64_t inner_lines = 1;  // How many lines of ids the axes inside the reduced one have

  unsigned weight_axes = 0;  // Bit k is set if weights vary along axis k, and no ids of the items do.
  unsigned split_axes = 0;   // Bit k is set if axis k would hold columns, but for the strides of some array.

  int axis = 0;
  int column_axis = -1;
  int batch_rank = 0;
  int batch_axis[max_batch_rank] = {};  // Innermost first, unless merge_axes moves one
  int64_t batch_extent[max_batch_rank] = {};

  STREW_HOST_DEVICE layout() noexcept {}  // NOLINT(modernize-use-equals-default): as in geometry

  bool is_empty() const { return batches == 0 || width == 0; }

  /// The coordinates of the batch with that number.
  STREW_DETAIL_INLINE batch_index locate(int64_t batch) const {
    batch_index index{batch_rank, {}};
    if (batch_rank == 0) return index;
    for (int k = 0; k < max_batch_rank; ++k) {
      if (k < batch_rank) {
        index.at[k] = batch % batch_extent[k];
        batch /= batch_extent[k];
      }
    }
    return index;
  }

  /// The strides of an array along the merged axes. It is on the items' axes, and broadcasts where its extent is 1 or
  /// its rank ends.
  addressing address(const geometry& array) const;
};

/// Merges the axes of `shape`. Axes become columns only as far as all `count` arrays step through them evenly. Bit k
/// of `batch_axes` keeps axis k among the batches.
layout make_layout(const geometry& shape, const grouping& grouped, const geometry* const* arrays, size_t count,
                   unsigned batch_axes = 0);

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "layout.inl"
#endif
