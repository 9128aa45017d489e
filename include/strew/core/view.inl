// The checks of a view against its container.
#pragma once

#include "view.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void check_null_view(const geometry& shape) {
  if (shape.size() != 0) fail<shape_error>({"a view with extents ", to_text(shape), " has a null pointer"});
}

STREW_DETAIL_COMPILED void fit_layout(const geometry& own, geometry& asked, bool states_strides) {
  bool has_extents = own.rank == asked.rank;
  bool has_strides = true;
  for (int k = 0; has_extents && k < own.rank; ++k) {
    has_extents = own.extent[k] == asked.extent[k];
    has_strides = has_strides && (own.extent[k] == 1 || own.stride[k] == asked.stride[k]);
  }
  if (has_extents && has_strides) return;
  if (has_extents && !states_strides) {
    asked = own;
    return;
  }
  if (!states_strides && own.is_row_major() && asked.size() == own.size()) return;
  const bool has_no_gaps = own.size() == 0 || (own.reach(1) + 1 == own.size() && own.reach(-1) == 0);
  const bool is_inside = asked.size() == 0 || (asked.reach(1) < own.size() && asked.reach(-1) == 0);
  if (states_strides && has_no_gaps && is_inside) return;
  fail<shape_error>({"a view with extents ", to_text(asked), " and strides ", to_text(asked.stride, asked.rank),
                     " does not match its container of ", own.size(), " elements, which has extents ", to_text(own),
                     " and strides ", to_text(own.stride, own.rank)});
}

}  // namespace strew::detail
