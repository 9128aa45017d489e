// The checks of quantile and top_k.
#pragma once

#include <cstdio>

#include "order.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void check_quantile(double q) {
  if (q >= 0 && q <= 1) return;
  char text[32];
  std::snprintf(text, sizeof text, "%.16g", q);
  fail<error>({"q is ", text, ", but must be in [0, 1]"});
}

STREW_DETAIL_COMPILED void refuse_old_values(const char* verb, const settings& asked) {
  if (asked.include_self) fail<error>({verb, " cannot take include_self(): add the old values to the items"});
}

STREW_DETAIL_COMPILED void check_slots(const char* name, const geometry& slotted, const geometry& items, int axis) {
  if (slotted.rank == items.rank + 1 && has_shape(without_slots(slotted, axis), items, axis, slotted.extent[axis]))
    return;
  fail<shape_error>({name, " has shape ", to_text(slotted), " and the items ", to_text(items),
                     ": they must agree, but for [groups, k] in the place of axis ", axis,
                     slotted.rank == 1 ? needs_a_view : ""});
}

STREW_DETAIL_COMPILED geometry without_slots(geometry shape, int axis) {
  --shape.rank;
  for (int k = axis + 1; k < shape.rank; ++k) {
    shape.extent[k] = shape.extent[k + 1];
    shape.stride[k] = shape.stride[k + 1];
  }
  return shape;
}

}  // namespace strew::detail
