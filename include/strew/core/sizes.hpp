// The integer types, and arithmetic on sizes and ids that both back ends use.
#pragma once

#include <cstddef>
#include <cstdint>

#include "config.hpp"

namespace strew::detail {

using std::int32_t;
using std::int64_t;
using std::size_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

// Unlike std::min and std::max, these run on the device and survive macros of those names.
template <class T>
STREW_DETAIL_INLINE constexpr T least(T a, T b) {
  return b < a ? b : a;
}

template <class T>
STREW_DETAIL_INLINE constexpr T greatest(T a, T b) {
  return a < b ? b : a;
}

template <class T, class... Rest>
constexpr T greatest_of(T first, Rest... rest) {
  ((first = first < rest ? rest : first), ...);
  return first;
}

template <class T>
STREW_DETAIL_INLINE constexpr T clamp(T value, T low, T high) {
  return detail::least(detail::greatest(value, low), high);
}

STREW_DETAIL_INLINE constexpr int64_t divide_up(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

/// Whether 0 <= id < count, in one comparison.
STREW_DETAIL_INLINE constexpr bool in_range(int64_t id, int64_t count) {
  return static_cast<uint64_t>(id) < static_cast<uint64_t>(count);
}

/// Sizes stay below this, so that the sum of two never overflows.
inline constexpr int64_t size_limit = int64_t{1} << 62;

/// The product of two sizes, or size_limit if it would be larger.
STREW_DETAIL_INLINE constexpr int64_t capped_product(int64_t a, int64_t b) {
#if defined(__GNUC__) && !defined(__CUDACC__)  // Calls have hundreds of these, and this form is a fraction of the code.
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? size_limit : least(product, size_limit);
#else
  if (((a | b) >> 31) == 0) return a * b;
  return b != 0 && a > size_limit / b ? size_limit : a * b;
#endif
}

STREW_DETAIL_INLINE constexpr int64_t capped_sum(int64_t a, int64_t b) {
  return a >= size_limit - b ? size_limit : a + b;
}

}  // namespace strew::detail
