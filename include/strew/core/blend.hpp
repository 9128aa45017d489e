// A choice that takes no branch on a CPU.
#pragma once

#include "arithmetic.hpp"

namespace strew::detail {

/// Selects a value without a branch. It is for conditions that a CPU cannot predict, where choose might branch.
template <class Condition, class T>
STREW_DETAIL_INLINE T blend(const Condition& condition, const T& if_true, const T& if_false) {
#if !defined(__CUDA_ARCH__)
  if constexpr (std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)) {
    using bits = wrapping_t<T>;
    const bits mask = bits{0} - static_cast<bits>(condition);
    return bit_cast<T>(bit_cast<bits>(if_false) ^ ((bit_cast<bits>(if_true) ^ bit_cast<bits>(if_false)) & mask));
  }
#endif
  return choose(condition, if_true, if_false);
}

}  // namespace strew::detail
