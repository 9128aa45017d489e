// One number for each item, such as its id or its weight. They are the same in all of a row's columns.
#pragma once

#include "stored.hpp"

namespace strew::detail {

/// `Array` is strided_batches, and strided_rows once a batch is picked.
template <class Array>
struct entry_line {
  Array values;
  int64_t fold;  // If not 0, the entries of a matrix count row by row, and this is the length of a row.
  int64_t fold_stride;

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    return entry_line<decltype(values[batch])>{values[batch], fold, fold_stride};
  }

  STREW_DETAIL_INLINE typename Array::value_type operator[](int64_t item) const {
    if (STREW_DETAIL_LIKELY(fold == 0)) return values[item].template load<one_lane<>>(0);
    return one_lane<>::load(values[item % fold].first, item / fold, fold_stride);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate(int64_t item, const F& f) const {
    values.locate(item, f);
  }
};

/// Where the entries of an array stand on the items' axes.
struct entry_placement {
  geometry shape;
  int64_t fold = 0;
  int64_t fold_stride = 0;

  /// All entries, in row-major order, run along the reduced axis.
  static entry_placement flat(const char* name, const geometry& source, int axis) {
    entry_placement placed{{axis + 1, {}, {}}};
    for (int k = 0; k < axis; ++k) placed.shape.extent[k] = 1;
    placed.shape.extent[axis] = source.size();
    int64_t& step = placed.shape.stride[axis];
    int64_t inner = 1;  // How many entries the axes after k hold
    for (int k = source.rank - 1; k >= 0 && source.size() > 0; inner *= source.extent[k--]) {
      const int64_t stride = source.stride[k];
      const auto continues = [&](int64_t base, int64_t steps) { return stride % steps == 0 && stride / steps == base; };
      if (source.extent[k] == 1) continue;
      if (inner == 1) {
        step = stride;
      } else if (placed.fold == 0 && !continues(step, inner)) {
        placed.fold = inner;
        placed.fold_stride = stride;
      } else if (placed.fold != 0 && !continues(placed.fold_stride, inner / placed.fold)) {
        fail<shape_error>({name, " has extents ", to_text(source), " and strides ", to_text(source.stride, source.rank),
                           ", but must be laid out as a vector or a matrix"});
      }
    }
    return placed;
  }

  template <class Iterator>
  entry_line<strided_batches<Iterator>> batches(const Iterator& first, const layout& merged) const {
    return {detail::batches_of(array<Iterator>{first, shape}, merged), fold, fold_stride};
  }
};

}  // namespace strew::detail
