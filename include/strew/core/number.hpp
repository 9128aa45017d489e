// The numbers that built-in reducers compute with, and which type holds which.
#pragma once

#include <limits>

#include "fast_math.hpp"
#include "half.hpp"
#include "sizes.hpp"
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

/// The type that a user's function gets for a value of type T.
template <class T>
using argument_t = std::conditional_t<is_float16<T>, float, T>;

template <class T>
struct real_part : type_tag<T> {};
template <class T>
struct real_part<complex<T>> : type_tag<T> {};
template <class T>
using real_t = typename real_part<compute_t<T>>::type;

/// The ends of T's order: the infinities, where it has them and the compiler honours them.
#if STREW_DETAIL_FINITE_MATH
inline namespace finite_math {  // So that the linker keeps these apart from those below
template <class T>
inline constexpr T highest = (std::numeric_limits<T>::max)();
template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();
}  // namespace finite_math
#else
template <class T>
inline constexpr T highest = std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                                                  : (std::numeric_limits<T>::max)();
template <class T>
inline constexpr T lowest = std::numeric_limits<T>::has_infinity
                                ? static_cast<T>(0 - std::numeric_limits<T>::infinity())
                                : std::numeric_limits<T>::lowest();
#endif

template <class T>
inline constexpr T smallest_normal = (std::numeric_limits<T>::min)();

/// Whether every value of a From is one of a To. Only built-in types say so.
template <class To, class From, bool = (std::is_arithmetic_v<To> && std::is_arithmetic_v<From>)>
inline constexpr bool holds_all = false;
template <class To, class From>
inline constexpr bool holds_all<To, From, true> = (std::numeric_limits<To>::digits >=
                                                   std::numeric_limits<From>::digits) &&
                                                  (std::is_signed_v<To> ||
                                                   !std::is_signed_v<From>)&&(std::is_floating_point_v<To> ||
                                                                              !std::is_floating_point_v<From>);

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

/// The type in which a chain of any length adds up values of T: double in the place of float.
template <class T>
using long_sum_t = std::conditional_t<std::is_same_v<real_t<T>, float>, wider_t<T, double>, T>;

}  // namespace strew::detail
