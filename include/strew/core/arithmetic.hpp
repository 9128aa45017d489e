// The operations that built-in reducers are written in, for scalars. A back end overloads them for its vectors.
//
// Integers wrap. On bool, add is "or" and multiply is "and". On a GPU, sums and products are never fused with their
// neighbours, such as a user's function, since that might happen in one kernel and not in another.
#pragma once

#include "cast.hpp"

namespace strew::detail {

template <class T>
using wrapping_t = std::conditional_t<(sizeof(T) <= 4), uint32_t, uint64_t>;
template <class T>
STREW_DETAIL_INLINE T add(const T& a, const T& b) {
  STREW_DETAIL_AS_WRITTEN
  if constexpr (is_complex<T>) {
    return {detail::add(a.re, b.re), detail::add(a.im, b.im)};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<wrapping_t<T>>(a) + static_cast<wrapping_t<T>>(b));
#if defined(__CUDA_ARCH__)
  } else if constexpr (std::is_same_v<T, float>) {
    return __fadd_rn(a, b);
  } else if constexpr (std::is_same_v<T, double>) {
    return __dadd_rn(a, b);
#endif
  } else {
    return a + b;
  }
}

template <class T>
STREW_DETAIL_INLINE T subtract(const T& a, const T& b) {
  STREW_DETAIL_AS_WRITTEN
  if constexpr (is_complex<T>) {
    return {detail::subtract(a.re, b.re), detail::subtract(a.im, b.im)};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<wrapping_t<T>>(a) - static_cast<wrapping_t<T>>(b));
#if defined(__CUDA_ARCH__)
  } else if constexpr (std::is_same_v<T, float>) {
    return __fsub_rn(a, b);
  } else if constexpr (std::is_same_v<T, double>) {
    return __dsub_rn(a, b);
#endif
  } else {
    return a - b;
  }
}

template <class T>
STREW_DETAIL_INLINE T multiply(const T& a, const T& b) {
  STREW_DETAIL_AS_WRITTEN
  if constexpr (is_complex<T>) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  } else if constexpr (std::is_same_v<T, bool>) {
    return a && b;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<wrapping_t<T>>(a) * static_cast<wrapping_t<T>>(b));
#if defined(__CUDA_ARCH__)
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
  STREW_DETAIL_AS_WRITTEN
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
