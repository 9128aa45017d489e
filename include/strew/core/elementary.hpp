// The functions of expressions, for every argument: infinities, NaN, subnormal numbers and results that overflow.
//
// Like exponential.hpp, they have no branches, and serve scalars, vectors and the GPU.
#pragma once

#include "blend.hpp"
#include "exponential.hpp"

namespace strew::detail {

template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

/// -x. Unlike 0 - x, it gives a floating-point 0 the other sign.
template <class V>
STREW_DETAIL_INLINE V negative(const V& x) {
  if constexpr (std::is_floating_point_v<lane_t<V>>) {
    return multiply(x, cast<V>(-1));
  } else {
    return subtract(cast<V>(0), x);
  }
}

/// From here on e^x overflows, and even x e^-x rounds to 0.
template <class T>
inline constexpr T exponential_limit =
    static_cast<T>((std::numeric_limits<T>::max_exponent + std::numeric_limits<T>::digits + 14) * 0.6931471805599453);

/// Limits x to the range in which e^x matters. NaN stays.
template <class V>
STREW_DETAIL_INLINE V within_exponential_limit(const V& x) {
  constexpr lane_t<V> limit = exponential_limit<lane_t<V>>;
  return detail::at_most(detail::at_least(x, cast<V>(detail::opaque(-limit))), cast<V>(detail::opaque(+limit)));
}

/// A number as the product of two normal ones, so that it can be scaled before it overflows or loses bits.
template <class V>
struct two_factors {
  V first;
  V second;

  STREW_DETAIL_INLINE V product() const { return multiply(detail::settled(first), second); }
};

/// e^x, for x within the exponential limit.
template <class V>
STREW_DETAIL_INLINE two_factors<V> exponential_factors(const V& x) {
  if constexpr (is_long_double<V>) {
    return {math::exp(x), 1};
  } else {
    const auto reduced = detail::reduce_argument(x);
    const V rounded_half = multiply_add(detail::without_rounder(reduced.rounded), cast<V>(0.5),
                                        cast<V>(+float_format<lane_t<V>>::rounder));
    const V rounded_rest = subtract(reduced.rounded, detail::settled(detail::without_rounder(rounded_half)));
    return {multiply(detail::small_exponential(reduced.r), detail::power_of_two(rounded_half)),
            detail::power_of_two(rounded_rest)};
  }
}

template <class V>
STREW_DETAIL_INLINE V exp_of(const V& x) {
  return detail::exponential_factors(detail::within_exponential_limit(x)).product();
}

/// -|x|, or the exponential limit if that is nearer to 0.
template <class V>
STREW_DETAIL_INLINE V decay_exponent(const V& x) {
  const V limit = cast<V>(detail::opaque(+exponential_limit<lane_t<V>>));
  return detail::negative(detail::at_most(detail::magnitude(x), limit));
}

/// e^-|x|
template <class V>
STREW_DETAIL_INLINE V decay_of(const V& x) {
  return detail::exponential_factors(detail::decay_exponent(x)).product();
}

template <class V>
STREW_DETAIL_INLINE V log_of(const V& x) {
  if constexpr (is_long_double<V>) {
    return math::log(x);
  } else {
    using T = lane_t<V>;
    const V zero = cast<V>(0);
    const auto is_small = x < cast<V>(1);
    const V scaled = detail::settled(multiply(x, detail::blend(is_small, cast<V>(0x1p60), cast<V>(0x1p-60))));
    const V usual = detail::logarithm(scaled, detail::blend(is_small, cast<V>(-60), cast<V>(60)));
    if constexpr (is_finite_math) return usual;
    const V at_the_edge = choose(x == zero, cast<V>(+lowest<T>), cast<V>(+not_a_number<T>));
    return choose(x <= zero, at_the_edge, choose(x < cast<V>(+highest<T>), usual, x));
  }
}

/// 1 / (1 + e^-x)
template <class V>
STREW_DETAIL_INLINE V sigmoid_of(const V& x) {
  const V one = cast<V>(1);
  const V decay = detail::decay_of(x);
  return detail::blend(x < cast<V>(0), decay, one) / add(one, decay);
}

/// x / (1 + e^-x), which is 0 at minus infinity.
template <class V>
STREW_DETAIL_INLINE V silu_of(const V& x) {
  const V exponent = detail::decay_exponent(x);
  const two_factors<V> decay = detail::exponential_factors(exponent);
  const V if_negative = two_factors<V>{multiply(exponent, decay.first), decay.second}.product();
  return detail::blend(x < cast<V>(0), if_negative, x) / add(cast<V>(1), decay.product());
}

template <class V>
STREW_DETAIL_INLINE V tanh_of(const V& x) {
  if constexpr (is_long_double<V>) {
    return math::tanh(x);
  } else {
    // With t = 1 - e^(-2|x|), it is t / (2 - t). From 20 on, that rounds to 1.
    const V size = detail::at_most(detail::magnitude(x), cast<V>(detail::opaque(lane_t<V>{20})));
    const auto reduced = detail::reduce_argument(multiply(size, cast<V>(-2)));
    const V scale = detail::power_of_two(reduced.rounded);
    const V rise = multiply_add(multiply(reduced.r, reduced.r), detail::exponential_series(reduced.r), reduced.r);
    const V t = detail::magnitude(multiply_add(scale, rise, detail::settled(subtract(scale, cast<V>(1)))));
    const auto sign = reinterpret<bits_t<V>>(x) & cast<bits_t<V>>(+float_format<lane_t<V>>::sign);
    return reinterpret<V>(reinterpret<bits_t<V>>(t / subtract(cast<V>(2), t)) | sign);
  }
}

}  // namespace strew::detail
