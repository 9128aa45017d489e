// The shapes of weighted_scatter's weights.
#pragma once

#include "weighted_scatter.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED geometry weights_across(const geometry& weights, int axis) {
  geometry placed{axis + 1, {weights.extent[0]}, {weights.stride[0]}};
  for (int k = 1; k <= axis; ++k) {
    placed.extent[k] = k == axis ? weights.extent[1] : 1;
    placed.stride[k] = k == axis ? weights.stride[1] : 0;
  }
  return placed;
}

STREW_DETAIL_COMPILED void check_scatter_weights(const geometry& weights, std::optional<int64_t> count) {
  if (weights.rank <= 2 && (!count || weights.extent[weights.rank - 1] == *count)) return;
  fail<shape_error>(
      {"weights has shape ", to_text(weights), ", but must be [n] or [t, n] for n = ", count.value_or(0), " items"});
}

}  // namespace strew::detail
