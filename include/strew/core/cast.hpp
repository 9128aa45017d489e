// Conversions between numbers, or vectors of them, that are defined for every value.
#pragma once

#include "number.hpp"

namespace strew::detail {

/// What a number, or a vector of them, is made of. A back end specialises this for its vectors.
template <class V>
struct lanes_in {
  using lane = V;
  template <class U>
  using with = U;

  template <class From>
  STREW_DETAIL_INLINE static V from_bits(const From& from) {
    return detail::bit_cast<V>(from);
  }
};

template <class V>
using lane_t = typename lanes_in<V>::lane;
template <class V, class U>
using with_lane_t = typename lanes_in<V>::template with<U>;

template <class To, class From>
STREW_DETAIL_INLINE To reinterpret(const From& from) {
  return lanes_in<To>::from_bits(from);
}

/// The implementation of cast, which a back end specialises for its vectors.
template <class To, class From>
struct caster;

/// Like static_cast, but a float becomes an integer by saturating (NaN gives 0), and foreign numbers are understood.
template <class To, class From>
STREW_DETAIL_INLINE To cast(const From& from) {
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else {
    return caster<To, From>::apply(from);
  }
}

template <class To, class From>
struct caster {
  STREW_DETAIL_INLINE static To apply(const From& from) {
    if constexpr (!is_number<To> || !is_number<From>) {
      return static_cast<To>(from);
    } else if constexpr (!std::is_same_v<From, native_t<From>>) {
      return cast<To>(detail::bit_cast<native_t<From>>(from));
    } else if constexpr (!std::is_same_v<To, native_t<To>>) {
      return detail::bit_cast<To>(cast<native_t<To>>(from));
    } else if constexpr (is_float16<From>) {
      return cast<To>(static_cast<float>(from));
    } else if constexpr (is_complex<To> && is_complex<From>) {
      return {cast<real_t<To>>(from.re), cast<real_t<To>>(from.im)};
    } else if constexpr (is_complex<To>) {
      return {cast<real_t<To>>(from), 0};
    } else if constexpr (is_complex<From>) {
      return cast<To>(from.re);
    } else if constexpr (is_integer<To> && std::is_floating_point_v<From>) {
      if (from >= static_cast<From>(highest<To>)) return highest<To>;
      if (from > static_cast<From>(lowest<To>)) return static_cast<To>(from);
      return from < 0 ? lowest<To> : To{0};
    } else {
      return static_cast<To>(from);
    }
  }
};

/// Whether cast<To>(From) compiles and keeps the meaning of the value.
template <class To, class From>
inline constexpr bool is_castable =
    is_number<To>&& is_number<From> ? is_complex<To> || !is_complex<From> : std::is_constructible_v<To, const From&>;

}  // namespace strew::detail
