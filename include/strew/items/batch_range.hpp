// A child that a node reads in several batches: all those along one axis, which is not among the call's own.
#pragma once

#include "node.hpp"

namespace strew::detail {

/// The batch coordinate that runs along the range. No call uses it, since the range and the items take an axis each.
inline constexpr int range_coordinate = max_batch_rank - 1;

/// The layout in which the child of a batch_range makes its kernel form, for a range along `axis`.
inline layout with_range_along(layout merged, int axis) {
  for (; merged.batch_rank < max_batch_rank; ++merged.batch_rank) merged.batch_axis[merged.batch_rank] = -1;
  merged.batch_axis[range_coordinate] = axis;
  return merged;
}

/// A range of `size` members, each of which is `Rows` in another batch. Its parent takes the three steps on members.
///
/// A member is picked each time that it is asked for, which on a GPU takes fewer registers than keeping it. The CPU
/// replaces this node with one that keeps them all (cpu/items/prepicked_range.hpp).
template <class Rows>
struct batch_range : node_rows<batch_range<Rows>, Rows> {
  int64_t size;
  batch_index batch{};  // The call's batch, once it is picked

  template <class Others>
  STREW_DETAIL_INLINE batch_range<Others> with_children(const Others& rows) const {
    return {{detail::tuple_of(rows)}, size, batch};
  }

  STREW_DETAIL_INLINE batch_range operator[](const batch_index& picked) const {
    return {{this->children}, size, picked};
  }

  /// Member 0, which exists even if `size` is 0.
  STREW_DETAIL_INLINE in_batch_t<Rows> first() const { return later(0); }

  /// Member k, for k in [1, size).
  STREW_DETAIL_INLINE in_batch_t<Rows> later(int64_t k) const {
    batch_index index = batch;
    index.rank = max_batch_rank;
    index.at[range_coordinate] = k;
    return this->child()[index];
  }
};

}  // namespace strew::detail
