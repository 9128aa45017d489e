// The exponential and the logarithm, without branches, so that one source serves scalars, vectors and the GPU.
//
// Both are within 2 ULPs in float and in double, with or without fused multiply-add. Long double uses the standard's.
// They cover the ranges that reducers need. elementary.hpp extends them to all numbers.
#pragma once

#include <utility>

#include "arithmetic.hpp"
#include "math.hpp"

namespace strew::detail {

/// Whether T is long double. Device functions ask this, since nvcc warns of any that names the type.
template <class T>
inline constexpr bool is_long_double = std::is_same_v<T, long double>;

template <class T>
inline constexpr T largest_finite = (std::numeric_limits<T>::max)();

template <class T>
struct float_format {
  using bits = wrapping_t<T>;
  static constexpr bool is_float = sizeof(T) == 4;
  static constexpr int fraction_bits = is_float ? 23 : 52;
  static constexpr int bias = is_float ? 127 : 1023;
  static constexpr bits sign = ~(~bits{0} >> 1);

  /// Numbers from here to twice as much are whole, and their low bits are what they exceed it by.
  static constexpr T whole = static_cast<T>(bits{1} << fraction_bits);
  /// A constant that rounds a small number when added to it, and leaves the biased integer in the low bits.
  static constexpr T rounder = whole + whole / 2 + bias;

  // The high part is short enough to multiply any exponent exactly.
  static constexpr T ln2_high = static_cast<T>(0x1.62e4p-1);
  static constexpr T ln2_low = static_cast<T>(0x1.7f7d1cf79abcap-20);
};

template <class V>
using bits_t = with_lane_t<V, wrapping_t<lane_t<V>>>;

template <class V>
STREW_DETAIL_INLINE V magnitude(const V& x) {
  if constexpr (std::is_floating_point_v<V>) {
    return math::fabs(x);
  } else {
    return reinterpret<V>(reinterpret<bits_t<V>>(x) & cast<bits_t<V>>(~float_format<lane_t<V>>::sign));
  }
}

/// Hides a constant from GCC, which would branch on a comparison with it, to skip the arithmetic that follows.
template <class T>
STREW_DETAIL_INLINE T opaque(T constant) {
#if defined(__GNUC__) && defined(__SSE2__) && !defined(__CUDA_ARCH__)
  if constexpr (!is_long_double<T>) __asm__("" : "+x"(constant));
#endif
  return constant;
}

/// 2^n, from n + rounder.
template <class V>
STREW_DETAIL_INLINE V power_of_two(const V& rounded) {
  return reinterpret<V>(reinterpret<bits_t<V>>(rounded) << float_format<lane_t<V>>::fraction_bits);
}

/// first + second x + third x^2 + ...
template <class V, class... Higher>
STREW_DETAIL_INLINE V horner([[maybe_unused]] const V& x, double first, Higher... higher) {
  if constexpr (sizeof...(Higher) == 0) {
    return cast<V>(first);
  } else {
    return multiply_add(detail::horner(x, higher...), x, cast<V>(first));
  }
}

/// (e^r - 1 - r) / r^2 for |r| <= ln 2 / 2. The coefficients minimise the relative error of e^r (Remez), to 0.05 ULP in
/// both types.
template <class V>
STREW_DETAIL_INLINE V exponential_series(const V& r) {
  if constexpr (float_format<lane_t<V>>::is_float) {
    return detail::horner(r, 0x1.fffffcp-2, 0x1.555492p-3, 0x1.5558f2p-5, 0x1.1239e2p-7, 0x1.6a2434p-10);
  } else {
    return detail::horner(r, 0x1.000000000000ap-1, 0x1.55555555554fap-3, 0x1.555555555087cp-5, 0x1.1111111127be7p-7,
                          0x1.6c16c1842a13fp-10, 0x1.a01a012a5709fp-13, 0x1.a0199a0c60f6fp-16, 0x1.71df2553cc5bdp-19,
                          0x1.28ad72d279198p-22, 0x1.ad7f6c6c7fa5ep-26);
  }
}

/// e^r for such an r.
template <class V>
STREW_DETAIL_INLINE V small_exponential(const V& r) {
  return multiply_add(multiply_add(detail::exponential_series(r), r, cast<V>(1)), r, cast<V>(1));
}

/// The whole number in n + rounder. The magnitude changes nothing, but stops any compiler from cancelling the rounder.
template <class V>
STREW_DETAIL_INLINE V without_rounder(const V& rounded) {
  return subtract(detail::magnitude(rounded), cast<V>(+float_format<lane_t<V>>::rounder));
}

/// x = n ln 2 + r, for a whole n and |r| <= ln 2 / 2.
template <class V>
struct reduced_argument {
  V rounded;  // n + rounder
  V r;
};

template <class V>
STREW_DETAIL_INLINE reduced_argument<V> reduce_argument(const V& x) {
  using format = float_format<lane_t<V>>;
  const V rounded = multiply_add(x, cast<V>(1.4426950408889634), cast<V>(+format::rounder));
  const V n = detail::without_rounder(rounded);
  const V rough = detail::settled(multiply_add(n, cast<V>(-format::ln2_high), x));
  return {rounded, multiply_add(n, cast<V>(-format::ln2_low), rough)};
}

/// 2/3 + 2/5 x + 2/7 x^2 + ..., with a term for each K
template <class V, int... K>
STREW_DETAIL_INLINE V odd_series(const V& x, std::integer_sequence<int, K...> /*terms*/) {
  return detail::horner(x, 2.0 / (2 * K + 3)...);
}

/// e^x for x <= 0, or NaN. Below 0.7 of the least normal number it is 0, since subnormal ones stall some processors.
template <class V>
STREW_DETAIL_INLINE V exponential(V x) {
  if constexpr (is_long_double<V>) {
    return math::exp(x);
  } else {
    using format = float_format<lane_t<V>>;
    constexpr auto least = static_cast<lane_t<V>>(-format::bias * 0.6931471805599453);  // Where 2^n has the bits of 0
    const auto reduced = detail::reduce_argument(detail::at_least(x, cast<V>(detail::opaque(least))));
    return multiply(detail::small_exponential(reduced.r), detail::power_of_two(reduced.rounded));
  }
}

/// The natural logarithm of x 2^shift. x is a normal number below 2^(bias - 1), such as a sum of exponentials, or NaN.
/// For 0 it gives some number below 0. The shift is one whole number, or none.
template <class V, class... Shift>
STREW_DETAIL_INLINE V logarithm(const V& x, const Shift&... shift) {
  if constexpr (is_long_double<V>) {
    return math::log(x);
  } else {
    using format = float_format<lane_t<V>>;
    // x = 2^n (1 + f), with 1 + f within a factor of the root of 2 from 1
    const auto exponent = reinterpret<bits_t<V>>(multiply(x, cast<V>(1.4142135623730951))) >> format::fraction_bits;
    const V raised = reinterpret<V>(exponent | reinterpret<bits_t<V>>(cast<V>(+format::whole)));
    V n = detail::settled(subtract(raised, cast<V>(format::whole + format::bias)));
    const V f = multiply_add(x, detail::power_of_two(subtract(cast<V>(+format::rounder), n)), cast<V>(-1));
    ((n = add(n, shift)), ...);
    // ln(1 + f) = 2 atanh(z) = f - z (f - z^2 (2/3 + 2/5 z^2 + ...)), whose leading term is exact
    const V z = f / add(f, cast<V>(2));
    const V square = multiply(z, z);
    const V series = detail::odd_series(square, std::make_integer_sequence<int, (format::is_float ? 4 : 10)>{});
    const V rest =
        multiply_add(z, multiply_add(square, series, subtract(cast<V>(0), f)), multiply(n, cast<V>(+format::ln2_low)));
    return multiply_add(n, cast<V>(+format::ln2_high), add(f, rest));
  }
}

}  // namespace strew::detail
