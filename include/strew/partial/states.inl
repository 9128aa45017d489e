// The checks of partial results that need no types.
#pragma once

#include "states.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED unsigned group_axes_of(const grouping& grouped, const argument_list& arguments) {
  unsigned axes = arguments.id_axes | 1U << grouped.axis;
  for (int k = 0; k < grouped.ids.rank; ++k) axes |= grouped.varies_along(k) ? 1U << k : 0;
  return axes;
}

STREW_DETAIL_COMPILED settings along_longest(const geometry& shape, unsigned axes) {
  settings asked;
  for (int k = 0; k < shape.rank; ++k) {
    if ((axes >> k & 1U) != 0 && (!asked.dim || shape.extent[k] > shape.extent[*asked.dim])) asked.dim = k;
  }
  return asked;
}

STREW_DETAIL_COMPILED void check_positions_apart(const position_span& a, const position_span& b) {
  const position_span shared = a.shared_with(b);
  if (shared.is_empty()) return;
  report({fault_kind::spans_overlap, -1, shared.first, shared.end}, "", false);
}

STREW_DETAIL_COMPILED void check_result_shape(const geometry& out, const geometry& states, bool is_count,
                                              unsigned group_axes) {
  bool fits = out.rank <= states.rank;
  for (int k = 0; k < states.rank; ++k) {
    const bool is_spare = is_count && (group_axes >> k & 1U) == 0;
    fits = fits && (k < out.rank ? out.extent[k] == states.extent[k] || (is_spare && out.extent[k] == 1) : is_spare);
  }
  if (!fits) fail<shape_error>({"out has shape ", to_text(out), ", but the result has ", to_text(states)});
}

}  // namespace strew::detail
