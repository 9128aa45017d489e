// The reducer of attention: a sum of values that are weighed by the softmax of their scores, in one pass.
#pragma once

#include "../core/weighted_value.hpp"
#include "logsumexp.hpp"
#include "normaliser.hpp"

namespace strew::detail {

/// Whether a score leaves its item out. Unlike is_masked, this also knows the lowest score under -ffast-math.
template <class V>
STREW_DETAIL_INLINE auto is_left_out(const V& score) {
  return score <= cast<V>(+lowest<lane_t<V>>);
}

/// What turns a group's weighted sums into its results: 1 / total, or 0 for a group with no items.
template <class V>
STREW_DETAIL_INLINE V share_of(const V& total) {
  const auto is_empty = total == cast<V>(0);
  return choose(is_empty, cast<V>(0), cast<V>(1) / choose(is_empty, cast<V>(1), total));
}

/// An item's softmax, from the stats of its group.
struct share_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& score, const V& largest, const V& total) const {
    const V share = detail::exponential(subtract(detail::at_most(score, largest), largest)) / total;
    return choose(detail::is_masked(score), cast<V>(0), share);
  }
};

/// Takes values whose weights are their scores. Gives the result, the largest score, and the sum of exponentials.
template <class T>
struct running_softmax : reducer_traits {
  static constexpr bool needs_count = false;
  static constexpr bool is_costly = true;
  static constexpr unsigned count_outputs = 0b110;

  /// The total and the sum are relative to the largest score so far.
  struct state {
    static constexpr size_t parts = 3;

    T largest;
    T total;
    T sum;
  };

  STREW_DETAIL_INLINE state identity() const { return {lowest<T>, 0, 0}; }

  /// The difference makes the total NaN for a score of +inf.
  STREW_DETAIL_INLINE state lift(const weighted_value<T>& item, int64_t /*position*/) const {
    return {item.weight, add(T{1}, subtract(item.weight, item.weight)), item.value};
  }

  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    const auto scales = detail::scales_of(a.largest, b.largest);
    const T to_a = detail::at<0>(scales);
    const T to_b = detail::at<1>(scales);
    return {detail::at_least(a.largest, b.largest), multiply_add(a.total, to_a, multiply(b.total, to_b)),
            multiply_add(a.sum, to_a, multiply(b.sum, to_b))};
  }

  /// The columns of a head have the same scores, and so share their exponentials.
  STREW_DETAIL_INLINE state share_with(const state& own, const state& other) const {
    return {other.largest, other.total, own.sum};
  }

  STREW_DETAIL_INLINE tuple<T, T, T> finish(const state& all, int64_t /*count*/) const {
    return detail::tuple_of(multiply(all.sum, detail::share_of(all.total)), all.largest, all.total);
  }
};

}  // namespace strew::detail
