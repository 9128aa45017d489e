// The numbers that built-in reducers compute with, and conversions between them that are defined for every value.
#pragma once

#include <limits>

#include "config.hpp"
#include "half.hpp"
#include "traits.hpp"

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's own
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace strew::detail {

/// Stands in for std::complex and its kin, whose operators do not run on the device.
template <class T>
struct complex {
  using value_type = T;
  T re, im;
};

template <class T>
using complex_part_t =
    std::enable_if_t<sizeof(T) == 2 * sizeof(typename T::value_type) &&
                         std::is_floating_point_v<plain_t<decltype(std::declval<const T&>().imag())>>,
                     typename T::value_type>;

template <class T, class = void>
struct native : type_tag<T> {};
template <>
struct native<__half> : type_tag<half> {};
template <>
struct native<__nv_bfloat16> : type_tag<bfloat16> {};
template <class T>
struct native<T, std::void_t<complex_part_t<T>>> : type_tag<complex<complex_part_t<T>>> {};

/// strew's own type with the same bits as T.
template <class T>
using native_t = typename native<T>::type;

template <class T>
inline constexpr bool is_float16 = std::is_same_v<native_t<T>, half> || std::is_same_v<native_t<T>, bfloat16>;

template <class T>
struct is_native_complex : std::false_type {};
template <class T>
struct is_native_complex<complex<T>> : std::true_type {};
template <class T>
inline constexpr bool is_complex = is_native_complex<native_t<T>>::value;

template <class T>
inline constexpr bool is_real = std::is_arithmetic_v<T> || is_float16<T>;
template <class T>
inline constexpr bool is_number = is_real<T> || is_complex<T>;

/// Whether vectors can be made of T.
template <class T>
inline constexpr bool is_lane = std::is_arithmetic_v<T> && sizeof(T) <= 8 && !std::is_same_v<T, bool> &&
                                !std::is_same_v<T, long double> && !std::is_same_v<T, wchar_t> &&
                                !std::is_same_v<T, char16_t> && !std::is_same_v<T, char32_t>;

/// The type in which arithmetic on a T is done.
template <class T>
using compute_t = std::conditional_t<is_float16<T>, float, native_t<T>>;

template <class T>
struct real_part : type_tag<T> {};
template <class T>
struct real_part<complex<T>> : type_tag<T> {};
template <class T>
using real_t = typename real_part<compute_t<T>>::type;

/// The ends of T's order: the infinities, where it has them.
template <class T>
inline constexpr T highest = std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                                                  : (std::numeric_limits<T>::max)();
template <class T>
inline constexpr T lowest = std::numeric_limits<T>::has_infinity
                                ? static_cast<T>(0 - std::numeric_limits<T>::infinity())
                                : std::numeric_limits<T>::lowest();

template <class T>
inline constexpr T smallest_normal = (std::numeric_limits<T>::min)();

/// A type that holds the values of both A and B, as nearly as there is one.
template <class A, class B>
constexpr auto wider_of() {
  if constexpr (is_complex<A> || is_complex<B>) {
    return type_tag<complex<typename decltype(wider_of<real_t<A>, real_t<B>>())::type>>{};
  } else if constexpr (std::is_same_v<A, B> || std::is_same_v<B, bool>) {
    return type_tag<A>{};
  } else if constexpr (std::is_same_v<A, bool>) {
    return type_tag<B>{};
  } else if constexpr (std::is_floating_point_v<A> != std::is_floating_point_v<B>) {
    return type_tag<std::common_type_t<A, B, double>>{};
  } else if constexpr (std::is_signed_v<A> == std::is_signed_v<B>) {
    return type_tag<std::conditional_t<(sizeof(A) < sizeof(B)), B, A>>{};
  } else if constexpr (sizeof(A) < 4 && sizeof(B) < 4) {
    return type_tag<int32_t>{};
  } else {
    return type_tag<std::conditional_t<sizeof(A) == 8, A, int64_t>>{};
  }
}

template <class A, class B>
using wider_t = typename decltype(wider_of<compute_t<A>, compute_t<B>>())::type;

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

/// Likewise.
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

// Integers wrap; on bool these are "or" and "and".
template <class T>
using wrapping_t = std::conditional_t<(sizeof(T) <= 4), uint32_t, uint64_t>;

template <class T>
STREW_DETAIL_INLINE T add(const T& a, const T& b) {
  if constexpr (is_complex<T>) {
    return {a.re + b.re, a.im + b.im};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<wrapping_t<T>>(a) + static_cast<wrapping_t<T>>(b));
  } else {
    return a + b;
  }
}

template <class T>
STREW_DETAIL_INLINE T subtract(const T& a, const T& b) {
  if constexpr (is_complex<T>) {
    return {a.re - b.re, a.im - b.im};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<wrapping_t<T>>(a) - static_cast<wrapping_t<T>>(b));
  } else {
    return a - b;
  }
}

template <class T>
STREW_DETAIL_INLINE T multiply(const T& a, const T& b) {
  if constexpr (is_complex<T>) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  } else if constexpr (std::is_same_v<T, bool>) {
    return a && b;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<wrapping_t<T>>(a) * static_cast<wrapping_t<T>>(b));
#if defined(__CUDA_ARCH__)
    // These are never fused with an addition, which might happen in one kernel and not in another.
  } else if constexpr (std::is_same_v<T, float>) {
    return __fmul_rn(a, b);
  } else if constexpr (std::is_same_v<T, double>) {
    return __dmul_rn(a, b);
#endif
  } else {
    return a * b;
  }
}

/// a * b + c for real numbers, rounded once where the instruction set can.
template <class T>
STREW_DETAIL_INLINE T multiply_add(const T& a, const T& b, const T& c) {
#if defined(__CUDA_ARCH__)
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

template <class T, class Real>
STREW_DETAIL_INLINE T divide(const T& a, Real divisor) {
  if constexpr (is_complex<T>) {
    return {a.re / divisor, a.im / divisor};
  } else {
    return a / cast<T>(divisor);
  }
}

template <class T>
STREW_DETAIL_INLINE auto is_nonzero(const T& a) {
  if constexpr (is_complex<T>) {
    return a.re != 0 || a.im != 0;
  } else {
    return a != T{};
  }
}

// What the reducers use in place of ?:, &&, || and !, so that one source serves scalars and vectors.
template <class T>
STREW_DETAIL_INLINE T choose(bool condition, const T& if_true, const T& if_false) {
  return condition ? if_true : if_false;
}
/// The larger of two floating-point numbers, or `a` if either is NaN. On a CPU it is one instruction, and no branch.
template <class T>
STREW_DETAIL_INLINE T at_least(const T& a, const T& floor) {
  return choose(a < floor, floor, a);
}
template <class T>
STREW_DETAIL_INLINE T at_most(const T& a, const T& ceiling) {
  return choose(ceiling < a, ceiling, a);
}
STREW_DETAIL_INLINE bool both(bool a, bool b) { return (static_cast<int>(a) & static_cast<int>(b)) != 0; }
STREW_DETAIL_INLINE bool either(bool a, bool b) { return (static_cast<int>(a) | static_cast<int>(b)) != 0; }

}  // namespace strew::detail
