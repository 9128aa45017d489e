// Just enough of a 128-bit integer for a mean of 64-bit ones, and to compare those of either sign.
#pragma once

#include "../core/cast.hpp"
#include "../core/checked_output.hpp"

namespace strew::detail {

struct wide_integer {
  uint64_t low;
  uint64_t high;  // Two's complement

  wide_integer() = default;
  STREW_DETAIL_INLINE wide_integer(uint64_t low_bits, uint64_t high_bits) : low(low_bits), high(high_bits) {}

  template <class From, std::enable_if_t<is_real<From>, int> = 0>
  STREW_DETAIL_INLINE explicit wide_integer(const From& from) : low(0), high(0) {
    if constexpr (std::is_unsigned_v<From>) {
      low = from;
    } else {
      low = static_cast<uint64_t>(cast<int64_t>(from));
      high = 0 - (low >> 63);
    }
  }

  /// Truncates to the low bits.
  template <class To, std::enable_if_t<is_integer<To>, int> = 0>
  STREW_DETAIL_INLINE explicit operator To() const {
    return static_cast<To>(low);
  }

  /// The least int64_t or the greatest uint64_t.
  STREW_DETAIL_INLINE static wide_integer extreme(bool is_highest) {
    return is_highest ? wide_integer(+highest<uint64_t>) : wide_integer(+lowest<int64_t>);
  }

  STREW_DETAIL_INLINE bool is_negative() const { return high >> 63 != 0; }

  friend STREW_DETAIL_INLINE bool operator==(const wide_integer& a, const wide_integer& b) {
    return a.high == b.high && a.low == b.low;
  }
  friend STREW_DETAIL_INLINE bool operator!=(const wide_integer& a, const wide_integer& b) { return !(a == b); }
  friend STREW_DETAIL_INLINE bool operator<(const wide_integer& a, const wide_integer& b) {
    return a.high == b.high ? a.low < b.low : static_cast<int64_t>(a.high) < static_cast<int64_t>(b.high);
  }
  friend STREW_DETAIL_INLINE bool operator<=(const wide_integer& a, const wide_integer& b) { return !(b < a); }
};

// The check for overflow takes a wide_integer too. As a reducer's result, one lies between the two extremes.

template <>
inline constexpr bool is_integer_result<wide_integer> = true;

STREW_DETAIL_INLINE signed_magnitude as_signed_magnitude(const wide_integer& value) {
  return {value.is_negative() ? 0 - value.low : value.low, value.is_negative()};
}

template <class Out>
STREW_DETAIL_INLINE uint64_t excess_bits(const wide_integer& value, type_tag<Out> /*out*/) {
  const wide_integer stored(static_cast<Out>(value));
  return (stored.low ^ value.low) | (stored.high ^ value.high);
}

STREW_DETAIL_INLINE wide_integer add(const wide_integer& a, const wide_integer& b) {
  const uint64_t low = a.low + b.low;
  return {low, a.high + b.high + (low < a.low ? 1U : 0U)};
}

STREW_DETAIL_INLINE int64_t floor_divide(int64_t total, int64_t divisor) {
  return total < 0 ? ~(~total / divisor) : total / divisor;
}

/// Divides, rounding down. The total must be a sum of `divisor` 64-bit integers, so that the quotient fits in 64 bits.
STREW_DETAIL_INLINE wide_integer floor_divide(const wide_integer& total, int64_t divisor) {
  const uint64_t flip = 0 - (total.high >> 63);  // For negative x, floor(x / d) is ~(~x / d).
  const auto d = static_cast<uint64_t>(divisor);
  uint64_t remainder = total.high ^ flip;
  uint64_t bits = total.low ^ flip;
  if (remainder == 0) return {(bits / d) ^ flip, flip};
  for (int step = 0; step < 64; ++step) {  // Dividend bits leave at the top as quotient bits enter below.
    remainder = remainder << 1 | bits >> 63;
    bits <<= 1;
    if (remainder >= d) {
      remainder -= d;
      bits |= 1;
    }
  }
  return {bits ^ flip, flip};
}

}  // namespace strew::detail
