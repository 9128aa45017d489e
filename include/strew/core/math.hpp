// The few functions of <cmath> that strew uses. With separate compilation, parsing headers is most of a call's time,
// and <cmath> would add a fifth to that of strew's. So there they are the built-in functions of GCC and Clang.
#pragma once

#include <type_traits>

#include "config.hpp"

#if defined(STREW_SEPARATE_COMPILATION) && defined(__GNUC__) && !defined(__CUDACC__)

namespace strew::detail::math {

/// As in <cmath>, an integer counts as a double.
template <class T>
STREW_DETAIL_ALWAYS_INLINE auto sqrt(T x) {
  if constexpr (std::is_same_v<T, float>) {
    return __builtin_sqrtf(x);
  } else if constexpr (std::is_same_v<T, long double>) {
    return __builtin_sqrtl(x);
  } else {
    return __builtin_sqrt(static_cast<double>(x));
  }
}

STREW_DETAIL_ALWAYS_INLINE float fabs(float x) { return __builtin_fabsf(x); }
STREW_DETAIL_ALWAYS_INLINE double fabs(double x) { return __builtin_fabs(x); }
STREW_DETAIL_ALWAYS_INLINE long double fabs(long double x) { return __builtin_fabsl(x); }

STREW_DETAIL_ALWAYS_INLINE float copysign(float x, float sign) { return __builtin_copysignf(x, sign); }
STREW_DETAIL_ALWAYS_INLINE double copysign(double x, double sign) { return __builtin_copysign(x, sign); }
STREW_DETAIL_ALWAYS_INLINE long double copysign(long double x, long double sign) {
  return __builtin_copysignl(x, sign);
}

template <class T>
STREW_DETAIL_ALWAYS_INLINE bool signbit(T x) {
  return __builtin_copysign(1.0, static_cast<double>(x)) < 0;
}

STREW_DETAIL_ALWAYS_INLINE long lrint(float x) { return __builtin_lrintf(x); }

// For float and double, strew has its own forms of these.
STREW_DETAIL_ALWAYS_INLINE long double exp(long double x) { return __builtin_expl(x); }
STREW_DETAIL_ALWAYS_INLINE long double log(long double x) { return __builtin_logl(x); }
STREW_DETAIL_ALWAYS_INLINE long double tanh(long double x) { return __builtin_tanhl(x); }
STREW_DETAIL_ALWAYS_INLINE long double ldexp(long double x, int n) { return __builtin_ldexpl(x, n); }
STREW_DETAIL_ALWAYS_INLINE int ilogb(long double x) { return __builtin_ilogbl(x); }

}  // namespace strew::detail::math

#else

#include <cmath>

namespace strew::detail {
namespace math = std;
}  // namespace strew::detail

#endif
