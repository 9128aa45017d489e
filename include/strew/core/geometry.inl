// Arithmetic on extents and strides, and their checks.
#pragma once

#include "geometry.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void geometry::shorten_strides_if_empty() {
  if (!is_empty()) return;
  for (int k = 0; k < rank; ++k) stride[k] = clamp<int64_t>(stride[k], -1, 1);
}

STREW_DETAIL_COMPILED void geometry::make_column_major() {
  for (int k = 0; k < rank; ++k) stride[k] = k == 0 ? 1 : capped_product(stride[k - 1], extent[k - 1]);
}

STREW_DETAIL_COMPILED bool geometry::is_row_major() const {
  bool same = true;
  int64_t step = 1;
  for (int k = rank - 1; k >= 0; step = capped_product(step, extent[k--]))
    same = same && (extent[k] == 1 || stride[k] == step);
  return same || size() == 0;
}

[[noreturn]] STREW_DETAIL_NOINLINE inline void report_too_large(const geometry& shape) {
  fail<shape_error>({"the size of a view overflows: extents ", to_text(shape), " with strides ",
                     to_text(shape.stride, shape.rank), " must cover fewer than 2^62 elements and bytes"});
}

[[noreturn]] STREW_DETAIL_NOINLINE inline void report_negative_extent(const integer_list& extents) {
  int k = 0;
  while (extents[k] >= 0) ++k;
  fail<shape_error>({"extent ", k, " of a view is ", extents[k], ", but must not be negative"});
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
  for (int k = shape.rank - 1; k >= 0; --k) {
    if (extents[k] < 0) report_negative_extent(extents);
    shape.extent[k] = extents[k];
    shape.stride[k] = strides == nullptr ? elements : (*strides)[k];
    elements = capped_product(elements, greatest<int64_t>(extents[k], 1));
  }
  const auto bytes = static_cast<int64_t>(element_bytes);
  if (strides == nullptr && capped_product(elements, bytes) < size_limit) return shape;
  if (elements >= size_limit || capped_product(capped_sum(shape.reach(1), shape.reach(-1)), bytes) >= size_limit)
    report_too_large(shape);
  return shape;
}

STREW_DETAIL_COMPILED void check_vector_size(int64_t size, size_t element_bytes) {
  make_geometry(size, nullptr, element_bytes);
}

}  // namespace strew::detail
