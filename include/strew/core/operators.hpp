// Calls a user's function object. The standard's are host-only and overflow in signed integers, so they are replaced.
#pragma once

#include <cstddef>

// Only std::plus and its kin are needed. The rest of libstdc++'s <functional> takes as long to parse as <iostream>.
#if defined(__GLIBCXX__) && __has_include(<bits/stl_function.h>)
#include <bits/stl_function.h>
#else
#include <functional>
#endif

#include "arithmetic.hpp"

namespace strew::detail {

template <class Op, template <class> class Standard>
inline constexpr bool is_standard = false;
template <class T, template <class> class Standard>
inline constexpr bool is_standard<Standard<T>, Standard> = true;

template <class Op, template <class> class... Standard>
inline constexpr bool is_one_of_standard = (is_standard<Op, Standard> || ...);

template <class Op>
inline constexpr bool is_standard_operator =
    is_one_of_standard<Op, std::plus, std::minus, std::multiplies, std::divides, std::negate, std::bit_and, std::bit_or,
                       std::bit_xor, std::logical_and, std::logical_or>;

/// op(a, b), where the operands and the result have one type.
template <class Op, class T>
STREW_DETAIL_INLINE T apply_operator([[maybe_unused]] const Op& op, const T& a, const T& b) {
  if constexpr (is_number<T> && is_standard<Op, std::plus>) {
    return cast<T>(add(cast<compute_t<T>>(a), cast<compute_t<T>>(b)));
  } else if constexpr (is_number<T> && is_standard<Op, std::minus>) {
    return cast<T>(subtract(cast<compute_t<T>>(a), cast<compute_t<T>>(b)));
  } else if constexpr (is_number<T> && is_standard<Op, std::multiplies>) {
    return cast<T>(multiply(cast<compute_t<T>>(a), cast<compute_t<T>>(b)));
  } else if constexpr (is_standard<Op, std::plus>) {
    return cast<T>(a + b);
  } else if constexpr (is_standard<Op, std::minus>) {
    return cast<T>(a - b);
  } else if constexpr (is_standard<Op, std::multiplies>) {
    return cast<T>(a * b);
  } else if constexpr (is_standard<Op, std::divides>) {
    return cast<T>(a / b);
  } else if constexpr (is_standard<Op, std::bit_and>) {
    return cast<T>(a & b);
  } else if constexpr (is_standard<Op, std::bit_or>) {
    return cast<T>(a | b);
  } else if constexpr (is_standard<Op, std::bit_xor>) {
    return cast<T>(a ^ b);
  } else if constexpr (is_standard<Op, std::logical_and>) {
    return cast<T>(static_cast<bool>(a) && static_cast<bool>(b));
  } else if constexpr (is_standard<Op, std::logical_or>) {
    return cast<T>(static_cast<bool>(a) || static_cast<bool>(b));
  } else {
    return cast<T>(op(a, b));
  }
}

template <class Op, class T>
STREW_DETAIL_INLINE T apply_operator(const Op& /*negate*/, const T& a) {
  if constexpr (std::is_integral_v<T> || is_complex<T>) {
    return cast<T>(subtract(compute_t<T>{}, cast<compute_t<T>>(a)));
  } else {
    return -a;
  }
}

STREW_DETAIL_ALLOW_CONVERSIONS_BEGIN
/// op(values...) as a Result.
template <class Result, class Op, class... Values>
STREW_DETAIL_INLINE Result invoke_operator(const Op& op, const Values&... values) {
  if constexpr (is_standard_operator<Op> && is_number<Result> && (is_number<Values> && ...)) {
    return detail::apply_operator(op, cast<Result>(values)...);
  } else {
    return cast<Result>(op(values...));
  }
}
STREW_DETAIL_ALLOW_CONVERSIONS_END

}  // namespace strew::detail
