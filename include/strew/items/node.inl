// The checks of shapes that all nodes share.
#pragma once

#include "node.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void check_item_count(const char* name, int64_t count, const item_site& site) {
  if (count == site.count) return;
  fail<shape_error>(
      {name, " has ", count, " entries along axis ", site.axis, ", but there are ", site.count, " items"});
}

STREW_DETAIL_COMPILED geometry with_leading_axis(const geometry& shape, int64_t extent, int64_t stride) {
  if (shape.rank == max_rank) fail<shape_error>({"items of rank ", max_rank, " leave no room for an axis of weights"});
  geometry longer{shape.rank + 1, {extent}, {stride}};
  for (int k = 0; k < shape.rank; ++k) {
    longer.extent[k + 1] = shape.extent[k];
    longer.stride[k + 1] = shape.stride[k];
  }
  return longer;
}

STREW_DETAIL_COMPILED int common_rank(std::initializer_list<int> ranks) {
  const int first = *ranks.begin();
  for (const int other : ranks) {
    if (other != first) fail<shape_error>({"items of ranks ", first, " and ", other, " cannot be combined"});
  }
  return first;
}

STREW_DETAIL_COMPILED geometry common_shape(std::initializer_list<const geometry*> shapes) {
  geometry shape = **shapes.begin();
  for (const geometry* other : shapes) {
    bool fits = shape.rank == other->rank;
    for (int k = 0; fits && k < shape.rank; ++k)
      fits = shape.extent[k] == other->extent[k] || shape.extent[k] == 1 || other->extent[k] == 1;
    if (!fits) {
      fail<shape_error>({"items of shapes ", to_text(shape), " and ", to_text(*other),
                         " cannot be combined: the ranks must agree, and the extents too, unless one is 1"});
    }
    for (int k = 0; k < shape.rank; ++k) {
      if (shape.extent[k] == 1) shape.extent[k] = other->extent[k];
    }
    check_item_size(shape);
  }
  return shape;
}

STREW_DETAIL_COMPILED void check_item_size(const geometry& shape) {
  if (shape.size() >= size_limit) fail<shape_error>({"the size of the items overflows: extents ", to_text(shape)});
}

}  // namespace strew::detail
