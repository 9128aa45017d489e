// What keeps results on finite data right under -ffast-math. In other builds it changes no code.
#pragma once

#include "config.hpp"

// Compilers may then treat an infinity as undefined. nvcc's device code keeps them, and its host code must agree.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__ && !defined(__CUDACC__)
#define STREW_DETAIL_FINITE_MATH 1
#else
#define STREW_DETAIL_FINITE_MATH 0
#endif

// Names a namespace for host code whose results these flags change, so that the linker keeps each file's own.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#define STREW_DETAIL_MATH finite_math
#elif defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__)
#define STREW_DETAIL_MATH unsafe_math
#else
#define STREW_DETAIL_MATH exact_math
#endif

// Opens a function whose arithmetic Clang must not regroup. No macro tells whether it would. For GCC, see `settled`.
#if defined(__clang__) && __clang_major__ >= 13 && !defined(__NVCC__)
#define STREW_DETAIL_AS_WRITTEN _Pragma("clang fp reassociate(off)")
#else
#define STREW_DETAIL_AS_WRITTEN
#endif

namespace strew::detail {

constexpr bool is_finite_math = STREW_DETAIL_FINITE_MATH != 0;  // Not inline, since files may differ

/// A value whose rounding matters, so that GCC must not regroup the arithmetic before it with that after it.
template <class V>
STREW_DETAIL_INLINE V settled(V value) {
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDA_ARCH__) && \
    (defined(__ASSOCIATIVE_MATH__) || defined(__FAST_MATH__))
  __asm__("" : "+m"(value));  // The registers of wider vectors cannot be named here.
#endif
  return value;
}

}  // namespace strew::detail
