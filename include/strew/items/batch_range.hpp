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

/// A range within one batch of the call. Its child is its first member, which exists even if `size` is 0, and which the
/// three steps read. later[k] is member k + 1.
template <class First, class Later>
struct picked_range : node_rows<picked_range<First, Later>, First> {
  Later later;
  int64_t size;

  template <class F>
  STREW_DETAIL_INLINE void locate(lookup at, const F& f) const {
    this->child().locate(at, f);
    for (int64_t k = 0; k < size - 1; ++k) later[k].locate(at, f);
  }
};

/// The later members of a range, each picked when it is asked for.
template <class Rows>
struct later_batches {
  Rows rows;
  batch_index batch;

  STREW_DETAIL_INLINE auto operator[](int64_t k) const {
    batch_index index = batch;
    index.rank = max_batch_rank;
    index.at[range_coordinate] = k + 1;
    return rows[index];
  }
};

/// The kernel form of a range of `size` batches of `Rows`, before the call's batch is picked.
template <class Rows>
struct batch_range : node_rows<batch_range<Rows>, Rows> {
  int64_t size;

  template <class Others>
  STREW_DETAIL_INLINE batch_range<Others> with_children(const Others& rows) const {
    return {{detail::tuple_of(rows)}, size};
  }

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    const later_batches<Rows> later{this->child(), batch};
    return picked_range<decltype(later[-1]), later_batches<Rows>>{{detail::tuple_of(later[-1])}, later, size};
  }
};

}  // namespace strew::detail
