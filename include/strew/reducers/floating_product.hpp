// The product of floating-point numbers, with an exponent of its own, so that only the result can leave the range.
#pragma once

#include "../core/exponential.hpp"
#include "contract.hpp"

namespace strew::detail {

/// A number with a wider exponent: fraction * step^steps.
template <class V, class Steps>
struct extended {
  static constexpr size_t parts = 2;

  V fraction;
  Steps steps;
};

template <class T>
constexpr T two_to_the(int exponent) {
  T power = 1;
  for (T square = 2; exponent > 0; exponent /= 2) {
    if (exponent % 2 != 0) power *= square;
    if (exponent > 1) square *= square;
  }
  return power;
}

/// The range of an extended number's fraction, which stays within a factor of `bound` from 1. The bound's cube exceeds
/// every T and every inverse of one, so one step brings any T within the bounds, and the product of two fractions is a
/// normal number.
template <class T>
struct extended_format {
  static constexpr T bound =
      two_to_the<T>((std::numeric_limits<T>::digits - std::numeric_limits<T>::min_exponent) / 3 + 1);
  static constexpr T step = bound * bound;
  /// Where the steps saturate: so far out that a billion factors could not bring the product back.
  static constexpr int32_t most_steps = (1 << 30) - 1;
};

/// Multiplies x by the step, by its inverse or by 1, as the masks say.
template <class V, class Mask>
STREW_DETAIL_INLINE V stepped(const V& x, const Mask& goes_up, const Mask& goes_down) {
  if constexpr (is_complex<V>) {
    return {detail::stepped(x.re, goes_up, goes_down), detail::stepped(x.im, goes_up, goes_down)};
  } else {
    constexpr auto step = extended_format<lane_t<V>>::step;
    return detail::settled(
        multiply(x, choose(goes_up, cast<V>(+step), choose(goes_down, cast<V>(1 / step), cast<V>(1)))));
  }
}

/// The same number, with its fraction within the bounds unless that is 0, infinite or NaN.
template <class V, class Steps>
STREW_DETAIL_INLINE extended<V, Steps> extend(const V& fraction, const Steps& steps) {
  using real = real_t<V>;
  constexpr auto bound = extended_format<lane_t<real>>::bound;
  real size;
  if constexpr (is_complex<V>) {
    size = detail::at_least(detail::magnitude(fraction.re), detail::magnitude(fraction.im));
  } else {
    size = detail::magnitude(fraction);
  }
  const auto is_small = size < cast<real>(1 / bound);
  const auto is_large = cast<real>(+bound) <= size;
  const Steps taken = choose(is_small, cast<Steps>(-1), choose(is_large, cast<Steps>(1), cast<Steps>(0)));
  return {detail::stepped(fraction, is_small, is_large), add(steps, taken)};
}

template <class V, class Steps>
STREW_DETAIL_INLINE extended<V, Steps> times(const extended<V, Steps>& a, const extended<V, Steps>& b) {
  return detail::extend(multiply(a.fraction, b.fraction), add(a.steps, b.steps));
}

/// Rounds an extended number to a V. It applies at most two steps, since those take any fraction out of V's range.
template <class V, class Steps>
STREW_DETAIL_INLINE V nearest(const extended<V, Steps>& x) {
  const V once = detail::stepped(x.fraction, cast<Steps>(0) < x.steps, x.steps < cast<Steps>(0));
  return detail::stepped(once, cast<Steps>(1) < x.steps, x.steps < cast<Steps>(-1));
}

template <class T, class Lanes = one_lane<>>
struct floating_product_of : reducer_traits {
  static constexpr bool needs_count = false;
  static constexpr bool keeps_single_item = true;
  static constexpr bool is_costly = true;
  using accumulator = T;
  using values = typename Lanes::template of<T>;
  using steps = typename Lanes::template of<std::conditional_t<sizeof(real_t<T>) == 4, int32_t, int64_t>>;
  using state = extended<values, steps>;

  STREW_DETAIL_INLINE state identity() const { return {cast<values>(1), cast<steps>(0)}; }
  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& /*position*/) const {
    return detail::extend(cast<values>(value), cast<steps>(0));
  }

  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    state product = detail::times(a, b);
    if constexpr (sizeof(lane_t<steps>) == 4) {
      constexpr int32_t most = extended_format<float>::most_steps;
      product.steps = detail::at_most(detail::at_least(product.steps, cast<steps>(-most)), cast<steps>(+most));
    }
    return product;
  }

  STREW_DETAIL_INLINE values finish(const state& product, int64_t /*count*/) const { return detail::nearest(product); }

  template <class Other>
  STREW_DETAIL_INLINE floating_product_of<T, Other> across(Other /*lanes*/) const {
    return {};
  }
};

}  // namespace strew::detail
