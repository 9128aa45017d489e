// logsumexp, in one pass: the sum of exponentials is kept relative to the largest item so far.
#pragma once

#include "../core/exponential.hpp"
#include "../core/math.hpp"
#include "contract.hpp"

namespace strew {
namespace detail {

/// A sum of exponentials, as total * e^largest. A NaN stays in the total.
template <class T>
struct scaled_total {
  static constexpr size_t parts = 2;

  T largest;
  T total;
};

/// The factors that rescale two totals, so that both are relative to the larger of their largest items.
template <class V>
STREW_DETAIL_INLINE tuple<V, V> scales_of(const V& a_largest, const V& b_largest) {
  // Equal infinities have the distance 0, where subtracting them would give NaN.
  const V lead = choose(a_largest == b_largest, cast<V>(0), subtract(b_largest, a_largest));
  const V ratio = detail::exponential(multiply(detail::magnitude(lead), cast<V>(-1)));
  // The leader's total is kept and the other's scaled.
  if constexpr (std::is_floating_point_v<V>) {  // By maxima, which no compiler turns into branches
    const V b_leads = math::copysign(V{1}, lead);
    return detail::tuple_of(detail::at_least(ratio, -b_leads), detail::at_least(ratio, b_leads));
  } else {
    const auto b_leads = a_largest < b_largest;
    return detail::tuple_of(choose(b_leads, ratio, cast<V>(1)), choose(b_leads, cast<V>(1), ratio));
  }
}

template <class T, class Lanes = one_lane<>>
struct logsumexp_of : reducer_traits {
  static constexpr bool needs_count = false;
  static constexpr bool keeps_single_item = true;
  static constexpr bool is_costly = true;
  using accumulator = T;
  using values = typename Lanes::template of<T>;
  using state = scaled_total<values>;

  STREW_DETAIL_INLINE state identity() const { return {cast<values>(+lowest<T>), cast<values>(0)}; }
  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& /*position*/) const {
    return {cast<values>(value), cast<values>(1)};
  }

  /// Merges two sums with one exponential, which is off the chain of dependences between items.
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    const auto scales = detail::scales_of(a.largest, b.largest);
    return {detail::at_least(a.largest, b.largest),
            multiply_add(a.total, detail::at<0>(scales), multiply(b.total, detail::at<1>(scales)))};
  }

  STREW_DETAIL_INLINE values finish(const state& all, int64_t /*count*/) const {
    return add(all.largest, detail::logarithm(all.total));
  }

  template <class Other>
  STREW_DETAIL_INLINE logsumexp_of<T, Other> across(Other /*lanes*/) const {
    return {};
  }
};

}  // namespace detail

/// The logarithm of the sum of the exponentials, which never overflows; -inf for an empty group. Integers count as
/// doubles.
template <class T = void>
struct logsumexp {
  template <class Item, class Out>
  auto bind() const {
    if constexpr (detail::check_real_numbers<Item, Out>()) {
      return detail::logsumexp_of<detail::floating_accumulator_t<T, Item, Out>>{};
    } else {
      return detail::refused{};
    }
  }
};

}  // namespace strew
