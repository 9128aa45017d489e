// Arithmetic on extents and strides, and their checks.
#pragma once

#include "geometry.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void geometry::shorten_strides_if_empty() {
  if (size() > 0) return;
  for (int k = 0; k < rank; ++k) stride[k] = clamp<int64_t>(stride[k], -1, 1);
}

STREW_DETAIL_COMPILED void geometry::make_column_major() {
  for (int k = 0; k < rank; ++k) stride[k] = k == 0 ? 1 : capped_product(stride[k - 1], extent[k - 1]);
}

STREW_DETAIL_COMPILED bool geometry::is_row_major() const {
  geometry dense = *this;
  dense.make_row_major();
  bool same = true;
  for (int k = 0; k < rank; ++k) same = same && (extent[k] == 1 || stride[k] == dense.stride[k]);
  return same || size() == 0;
}

STREW_DETAIL_COMPILED geometry make_geometry(const integer_list& extents, const integer_list* strides,
                                             size_t element_bytes) {
  if (extents.size() < 1 || extents.size() > max_rank) {
    fail<shape_error>({"a view has ", extents.size(), " extents, but its rank must be 1 to ", max_rank});
  }
  if (strides != nullptr && strides->size() != extents.size()) {
    fail<shape_error>({"a view has ", extents.size(), " extents but ", strides->size(), " strides"});
  }
  geometry shape;
  shape.rank = static_cast<int>(extents.size());
  int64_t elements = 1;  // With empty axes left out, since products of the other extents are still formed.
  for (int k = 0; k < shape.rank; ++k) {
    if (extents[k] < 0) fail<shape_error>({"extent ", k, " of a view is ", extents[k], ", but must not be negative"});
    shape.extent[k] = extents[k];
    if (strides != nullptr) shape.stride[k] = (*strides)[k];
    elements = capped_product(elements, greatest<int64_t>(extents[k], 1));
  }
  if (strides == nullptr) shape.make_row_major();
  const int64_t span = capped_sum(shape.reach(1), shape.reach(-1));
  if (elements >= size_limit || capped_product(span, static_cast<int64_t>(element_bytes)) >= size_limit) {
    fail<shape_error>({"the size of a view overflows: extents ", to_text(shape), " with strides ",
                       to_text(shape.stride, shape.rank), " must cover fewer than 2^62 elements and bytes"});
  }
  return shape;
}

STREW_DETAIL_COMPILED geometry vector_geometry(int64_t size, size_t element_bytes) {
  return make_geometry(size, nullptr, element_bytes);
}

}  // namespace strew::detail
