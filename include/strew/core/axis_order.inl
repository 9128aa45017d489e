// Sorts axes by their strides.
#pragma once

#include <utility>

#include "axis_order.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED axis_order axis_order::of(const geometry& array) {
  axis_order order;
  const auto step = [&](int place) {
    const int64_t stride = array.stride[order.axis_at[place]];
    return stride < 0 ? 0 - static_cast<uint64_t>(stride) : static_cast<uint64_t>(stride);
  };
  for (int outer = 0; outer < array.rank - 1; ++outer) {
    for (int inner = outer + 1; array.varies_along(outer) && inner < array.rank; ++inner) {
      if (array.varies_along(inner) && step(inner) > step(outer)) std::swap(order.axis_at[outer], order.axis_at[inner]);
    }
  }
  return order;
}

STREW_DETAIL_COMPILED void axis_order::make_dense(geometry& shape) const {
  int64_t step = 1;
  for (int place = max_rank - 1; place >= 0; --place) {
    const int k = axis_at[place];
    if (k < shape.rank)
      shape.stride[k] = std::exchange(step, capped_product(step, greatest<int64_t>(shape.extent[k], 1)));
  }
}

}  // namespace strew::detail
