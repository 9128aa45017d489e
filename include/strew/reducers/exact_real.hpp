// A number that holds every double and every 64-bit integer, so that they compare without rounding.
#pragma once

#include "../core/cast.hpp"

namespace strew::detail {

/// The number nearest + rest, where `nearest` is the closest double.
struct exact_real {
  double nearest;
  int64_t rest;  // Not 0 only for an integer that no double holds

  exact_real() = default;

  template <class From, std::enable_if_t<is_real<From>, int> = 0>
  STREW_DETAIL_INLINE explicit exact_real(const From& from) : nearest(cast<double>(from)), rest(0) {
    if constexpr (is_integer<From>) rest = static_cast<int64_t>(static_cast<uint64_t>(from) - nearest_bits());
  }

  STREW_DETAIL_INLINE static exact_real extreme(bool is_highest) {
    return exact_real(is_highest ? +highest<double> : +lowest<double>);
  }

  /// `nearest` modulo 2^64, if it was rounded from an integer.
  STREW_DETAIL_INLINE uint64_t nearest_bits() const {
    if (nearest < 0) return static_cast<uint64_t>(static_cast<int64_t>(nearest));
    return nearest < 0x1p64 ? static_cast<uint64_t>(nearest) : 0;
  }

  friend STREW_DETAIL_INLINE bool operator==(const exact_real& a, const exact_real& b) {
    return a.nearest == b.nearest && a.rest == b.rest;
  }
  friend STREW_DETAIL_INLINE bool operator!=(const exact_real& a, const exact_real& b) { return !(a == b); }
  friend STREW_DETAIL_INLINE bool operator<(const exact_real& a, const exact_real& b) {
    return a.nearest == b.nearest ? a.rest < b.rest : a.nearest < b.nearest;
  }
  friend STREW_DETAIL_INLINE bool operator<=(const exact_real& a, const exact_real& b) {
    return a.nearest == b.nearest ? a.rest <= b.rest : a.nearest < b.nearest;
  }
};

template <class To>
inline constexpr bool is_castable<To, exact_real> = is_real<To> || std::is_same_v<To, exact_real>;

/// Casts an exact_real as the number that it was made of would be cast.
template <class To>
struct caster<To, exact_real> {
  STREW_DETAIL_INLINE static To apply(const exact_real& from) {
    if (from.rest == 0) return cast<To>(from.nearest);
    const uint64_t bits = from.nearest_bits() + static_cast<uint64_t>(from.rest);
    return from.nearest < 0 ? cast<To>(static_cast<int64_t>(bits)) : cast<To>(bits);
  }
};

}  // namespace strew::detail
