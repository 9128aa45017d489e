// The order in which a call nests the axes of its items.
#pragma once

#include <cstdint>

#include "geometry.hpp"

namespace strew::detail {

/// A permutation of the axes, from the outermost to the innermost. The default is row-major.
struct axis_order {
  std::uint8_t axis_at[max_rank] = {0, 1, 2, 3, 4, 5, 6, 7};

  /// The order of an array's axes in memory. Those along which it does not vary keep their places.
  static axis_order of(const geometry& array);

  bool is_inside(int inner, int outer) const { return place_of(inner) > place_of(outer); }

  /// Gives a shape the strides of an array in this order that has no gaps.
  void make_dense(geometry& shape) const;

 private:
  int place_of(int axis) const {
    int place = 0;
    while (place < max_rank - 1 && axis_at[place] != axis) ++place;
    return place;
  }
};

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "axis_order.inl"
#endif
