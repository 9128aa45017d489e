// The shape check of weighted_scatter's gradient.
#pragma once

#include "fused_gradients.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void place_src_gradient(geometry& grad_src, const geometry& items, bool has_weight_sets) {
  const int added = has_weight_sets ? 1 : 0;
  geometry src{items.rank - added, {}, {}};
  for (int k = 0; k < src.rank; ++k) src.extent[k] = items.extent[k + added];
  check_same_extents("grad_src", grad_src, "src", src);
  if (has_weight_sets) grad_src = with_leading_axis(grad_src, 1, 0);
}

}  // namespace strew::detail
