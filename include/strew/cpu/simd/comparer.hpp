// Comparisons of vectors, and choices by them.
#pragma once

#include "../base/target.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

#if STREW_DETAIL_SIMD

enum class relation { equal, less, at_most };

// A comparison's own type has the size of the mask's, but may have another name.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define STREW_DETAIL_COMPARISONS(attributes)                                                                        \
  template <relation Wanted, class Vector, class Mask>                                                              \
  attributes static void compare(const Vector& a, const Vector& b, Mask& holds) {                                   \
    holds = reinterpret_cast<Mask>(Wanted == relation::equal ? a == b : Wanted == relation::less ? a < b : a <= b); \
  }                                                                                                                 \
  template <class Mask, class Vector>                                                                               \
  attributes static void choose(const Mask& condition, const Vector& if_true, const Vector& if_false,               \
                                Vector& chosen) {                                                                   \
    chosen = condition < 0 ? if_true : if_false;                                                                    \
  }                                                                                                                 \
  template <class Vector>                                                                                           \
  attributes static void keep_larger(Vector& so_far, const Vector& other) {                                         \
    const Vector a = so_far;                                                                                        \
    const Vector b = other;                                                                                         \
    so_far = a < b ? b : a;                                                                                         \
  }

// NOLINTEND(bugprone-macro-parentheses)

template <int Lanes>
struct comparer {
  STREW_DETAIL_COMPARISONS(STREW_DETAIL_INLINE)
};

#if STREW_DETAIL_AVX2
/// Only AVX-512 has this many lanes. Unless its comparisons are written in a function with that target, GCC does not
/// give them mask registers, and takes all but the simplest apart.
template <>
struct comparer<16> {
  STREW_DETAIL_COMPARISONS(STREW_DETAIL_TARGET_AVX512)
};
#endif

#undef STREW_DETAIL_COMPARISONS

#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
