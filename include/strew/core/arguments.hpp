// The arrays of one call, for the checks that need no types.
#pragma once

#include "overlap.hpp"

namespace strew::detail {

/// The most arrays that one call may have.
inline constexpr size_t max_arguments = 32;

/// The outputs come first.
struct argument_list {
  footprint all[max_arguments];
  size_t size = 0;

  /// The shapes of those that have columns
  const geometry* with_columns[max_arguments];
  size_t with_columns_size = 0;

  /// Bit k is set if ids, or weights, vary along axis k. Such an axis cannot hold columns.
  unsigned id_axes = 0;
  unsigned weight_axes = 0;

  void add(const footprint& array) { all[size++] = array; }

  void add_rows(const footprint& array) {
    add(array);
    with_columns[with_columns_size++] = array.shape;
  }

  /// `placed` has their strides on the items' axes.
  void add_ids(const footprint& array, const geometry& placed) {
    add(array);
    id_axes |= varying_axes(placed);
  }

  void add_weights(const footprint& array, const geometry& placed) {
    add(array);
    weight_axes |= varying_axes(placed);
  }

 private:
  static unsigned varying_axes(const geometry& shape) {
    unsigned axes = 0;
    for (int k = 0; k < shape.rank; ++k) axes |= shape.varies_along(k) ? 1U << k : 0;
    return axes;
  }
};

}  // namespace strew::detail
