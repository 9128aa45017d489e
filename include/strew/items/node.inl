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

STREW_DETAIL_COMPILED int64_t operand_count(int rank, std::optional<int64_t> count, const item_site& site) {
  if (rank <= site.axis) {
    fail<shape_error>({"items of rank ", rank, " have no axis ", site.axis,
                       " to count along: only a stored array broadcasts along the items"});
  }
  return count == 1 || site.count == 1 ? site.count : count.value_or(site.count);  // A count of 1 must not broadcast.
}

/// Whether the extents of `shorter` agree with those of `longer` from the axis `first` on.
inline bool broadcasts_at(const geometry& shorter, const geometry& longer, int first) {
  bool fits = true;
  for (int k = 0; k < shorter.rank; ++k) {
    const int64_t other = longer.extent[first + k];
    fits = fits && (shorter.extent[k] == other || shorter.extent[k] == 1 || other == 1);
  }
  return fits;
}

/// Throws for two shapes that do not broadcast, and names the likely mistake.
[[noreturn]] inline void fail_to_broadcast(const geometry& a, const geometry& b) {
  const geometry& shorter = a.rank < b.rank ? a : b;
  const geometry& longer = a.rank < b.rank ? b : a;
  const char* const rule = " do not broadcast: axes line up from the left, and must agree or be 1";
  if (broadcasts_at(shorter, longer, longer.rank - shorter.rank)) {
    geometry meant = shorter;
    while (meant.rank < longer.rank) meant = with_leading_axis(meant, 1, 0);
    fail<shape_error>({"items of shapes ", to_text(a), " and ", to_text(b), rule, ". Was ", to_text(shorter),
                       " meant as ", to_text(meant), "? strew::view can give it that shape"});
  }
  const bool may_be_flat = shorter.rank == 1 && longer.rank > 1;
  fail<shape_error>({"items of shapes ", to_text(a), " and ", to_text(b), rule, may_be_flat ? needs_a_view : ""});
}

STREW_DETAIL_COMPILED geometry common_shape(std::initializer_list<const geometry*> shapes, const item_site& site) {
  geometry shape = **shapes.begin();
  for (const geometry* other : shapes) {
    const bool fits = shape.rank < other->rank ? broadcasts_at(shape, *other, 0) : broadcasts_at(*other, shape, 0);
    if (!fits) fail_to_broadcast(shape, *other);
    for (int k = 0; k < other->rank; ++k) {
      if (k >= shape.rank || shape.extent[k] == 1) shape.extent[k] = other->extent[k];
    }
    shape.rank = greatest(shape.rank, other->rank);
  }
  if (site.axis < shape.rank) {
    int64_t& count = shape.extent[site.axis];
    if (count != 1) check_item_count("items", count, site);
    count = site.count;
  }
  check_item_size(shape);
  return shape;
}

STREW_DETAIL_COMPILED void check_item_size(const geometry& shape) {
  if (shape.size() >= size_limit) fail<shape_error>({"the size of the items overflows: extents ", to_text(shape)});
}

}  // namespace strew::detail
