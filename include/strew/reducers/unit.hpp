// Units: powers of two in which a state keeps its sums, so that these stay in range whatever the items' magnitudes.
//
// Multiplying by a power of two is exact, so a unit changes no bit of a result that was in range without it.
#pragma once

#include "../core/exponential.hpp"
#include "../core/math.hpp"

namespace strew::detail {

/// The least normal power of two that is no less than |x|, but at most the largest whose inverse is normal too. It is 0
/// for 0, so that the ratio of that unit to another is not subnormal, which would stall some processors.
template <class V>
STREW_DETAIL_INLINE V unit_of(const V& x) {
  using lane = lane_t<V>;
  const V largest = cast<V>(detail::opaque(1 / smallest_normal<lane>));
  if constexpr (is_long_double<V>) {
    return x == 0 ? 0 : clamp(math::ldexp(V{2}, math::ilogb(x)), +smallest_normal<V>, largest);
  } else {
    using format = float_format<lane>;
    constexpr auto fraction = (typename format::bits{1} << format::fraction_bits) - 1;
    const auto rounded_up = add(reinterpret<bits_t<V>>(x), cast<bits_t<V>>(+fraction));
    return detail::at_most(reinterpret<V>(rounded_up & cast<bits_t<V>>(~(format::sign | fraction))), largest);
  }
}

/// One over a unit; for 0, some finite number.
template <class V>
STREW_DETAIL_INLINE V inverse_of(const V& unit) {
  if constexpr (is_long_double<V>) {
    return unit == 0 ? 1 : 1 / unit;
  } else {
    using format = float_format<lane_t<V>>;
    constexpr auto twice_the_bias = typename format::bits{2 * format::bias} << format::fraction_bits;
    return reinterpret<V>(subtract(cast<bits_t<V>>(+twice_the_bias), reinterpret<bits_t<V>>(unit)));
  }
}

/// x * factor * factor, in an order that leaves the range only if the result does.
template <class V>
STREW_DETAIL_INLINE V times_square(const V& x, const V& factor) {
  return multiply(detail::settled(multiply(x, factor)), factor);
}

}  // namespace strew::detail
