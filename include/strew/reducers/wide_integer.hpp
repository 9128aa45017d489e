// Just enough of a 128-bit integer for a mean of 64-bit ones.
#pragma once

#include "../core/cast.hpp"

namespace strew::detail {

struct wide_integer {
  uint64_t low;
  uint64_t high;  // Two's complement
};

template <class From>
struct caster<wide_integer, From> {
  STREW_DETAIL_INLINE static wide_integer apply(const From& from) {
    if constexpr (std::is_unsigned_v<From>) {
      return {from, 0};
    } else {
      const auto value = cast<int64_t>(from);
      return {static_cast<uint64_t>(value), value < 0 ? ~uint64_t{0} : 0};
    }
  }
};

STREW_DETAIL_INLINE wide_integer add(const wide_integer& a, const wide_integer& b) {
  const uint64_t low = a.low + b.low;
  return {low, a.high + b.high + (low < a.low ? 1U : 0U)};
}

STREW_DETAIL_INLINE int64_t floor_divide(int64_t total, int64_t divisor) {
  return total < 0 ? ~(~total / divisor) : total / divisor;
}

/// The low 64 bits of the quotient, which is all of it when the total is a sum of `divisor` 64-bit integers.
STREW_DETAIL_INLINE uint64_t floor_divide(const wide_integer& total, int64_t divisor) {
  const uint64_t flip = 0 - (total.high >> 63);  // For negative x, floor(x / d) is ~(~x / d).
  const auto d = static_cast<uint64_t>(divisor);
  uint64_t remainder = total.high ^ flip;
  uint64_t bits = total.low ^ flip;
  if (remainder == 0) return (bits / d) ^ flip;
  for (int step = 0; step < 64; ++step) {  // Dividend bits leave at the top as quotient bits enter below.
    remainder = remainder << 1 | bits >> 63;
    bits <<= 1;
    if (remainder >= d) {
      remainder -= d;
      bits |= 1;
    }
  }
  return bits ^ flip;
}

}  // namespace strew::detail
