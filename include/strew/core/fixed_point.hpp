// Sums of floats as integers, which are exact and so the same in any order.
//
// The scale of a sum is the largest exponent among its terms. At that scale a term has 62 bits, in two limbs of 31, and
// each limb is added up in 64 bits, so that no carry passes between them for fewer than 2^32 terms. A term loses less
// than 2^-61 of the largest one. Within a factor of 2^7 of that, it has no low limb, which saves most of the additions.
#pragma once

#include <cstdint>

#include "half.hpp"
#include "sizes.hpp"

namespace strew::detail {

struct fixed_point {
  static constexpr int limb_bits = 31;

  /// The scale of infinities and NaN. There, `high` counts the terms that are +inf or NaN, and `low` -inf or NaN.
  static constexpr uint32_t not_finite = 255;

  int64_t high;
  int64_t low;

  /// The least scale that holds a term: its biased exponent, which is 1 for zeros and subnormals. So no term has 0.
  STREW_DETAIL_INLINE static uint32_t scale_of(float term) {
    return greatest(bit_cast<uint32_t>(term) >> fraction_bits & not_finite, 1U);
  }

  /// A term, rounded towards zero at a scale that is no less than its own.
  STREW_DETAIL_INLINE static fixed_point of(float term, uint32_t scale) {
    const auto bits = bit_cast<uint32_t>(term);
    const uint32_t magnitude = bits & ~sign_bit;
    if (scale == not_finite) {
      const bool is_nan = magnitude > infinity_bits;
      return {is_nan || bits == infinity_bits ? 1 : 0, is_nan || bits == (infinity_bits | sign_bit) ? 1 : 0};
    }
    const uint64_t significand = magnitude - ((scale_of(term) - 1) << fraction_bits);
    const auto units = static_cast<int64_t>(significand << guard_bits >> least(scale - scale_of(term), 63U));
    const int64_t upper = units >> limb_bits;
    const int64_t lower = units - (upper << limb_bits);
    return bits == magnitude ? fixed_point{upper, lower} : fixed_point{-upper, -lower};
  }

  STREW_DETAIL_INLINE fixed_point operator+(const fixed_point& other) const {
    return {high + other.high, low + other.low};
  }

  /// The sum. It is never -0, and may be too large for a float.
  STREW_DETAIL_INLINE double value(uint32_t scale) const {
    if (scale == not_finite) {
      return bit_cast<float>(high == 0 ? infinity_bits | sign_bit : low == 0 ? infinity_bits : nan_bits);
    }
    const double units = static_cast<double>(high) * double{1U << limb_bits} + static_cast<double>(low);
    const uint64_t unit_exponent = scale + (double_bias - float_bias - fraction_bits - guard_bits);
    return units * bit_cast<double>(unit_exponent << double_fraction_bits);
  }

 private:
  static constexpr int fraction_bits = 23;
  static constexpr int guard_bits = 2 * limb_bits - fraction_bits - 1;  // Below the last bit of the largest term
  static constexpr int float_bias = 127;
  static constexpr int double_bias = 1023;
  static constexpr int double_fraction_bits = 52;
  static constexpr uint32_t sign_bit = 1U << 31;
  static constexpr uint32_t infinity_bits = not_finite << fraction_bits;
  static constexpr uint32_t nan_bits = ~sign_bit;
};

}  // namespace strew::detail
