// The two halves of softmax: the reducer that finds a group's normaliser, and the rule that applies it to an item.
#pragma once

#include "../core/blend.hpp"
#include "logsumexp.hpp"

namespace strew::detail {

/// Whether an item is -inf. A finite mask is a number like any other.
template <class V>
STREW_DETAIL_INLINE auto is_masked(const V& item) {
  return item < cast<V>(-largest_finite<lane_t<V>>);
}

/// Gives the largest item, and the sum of the exponentials relative to it: as its logarithm, or else its reciprocal.
/// Adding the two, as logsumexp does, would round away the digits of the second.
template <class T, bool IsLog, class Lanes = one_lane<>>
struct normaliser_of : logsumexp_of<T, Lanes> {
  using typename logsumexp_of<T, Lanes>::state;
  using typename logsumexp_of<T, Lanes>::values;

  STREW_DETAIL_INLINE tuple<values, values> finish(const state& all, int64_t /*count*/) const {
    // A group of only -inf gets a finite shift, so that its items stay -inf and do not become NaN.
    const values shift = is_finite_math
                             ? detail::at_least(all.largest, cast<values>(detail::opaque(+lowest<T>)))
                             : detail::blend(all.largest == cast<values>(+lowest<T>), cast<values>(0), all.largest);
    // The difference makes the total NaN where an item is +inf. That of an empty group is never used.
    const values total =
        add(detail::blend(all.total == cast<values>(0), cast<values>(1), all.total), subtract(shift, shift));
    return detail::tuple_of(shift, IsLog ? detail::logarithm(total) : cast<values>(1) / total);
  }

  template <class Other>
  STREW_DETAIL_INLINE normaliser_of<T, IsLog, Other> across(Other /*lanes*/) const {
    return {};
  }
};

template <bool IsLog>
struct softmax_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& item, const V& largest, const V& normaliser) const {
    // A lazy item must be rounded as it was for `largest`. The bound keeps its last product from being fused with this.
    const V below = subtract(detail::at_most(item, largest), largest);
    if constexpr (IsLog) {
      return subtract(below, normaliser);
    } else {
      return multiply(detail::exponential(below), normaliser);
    }
  }
};

}  // namespace strew::detail
