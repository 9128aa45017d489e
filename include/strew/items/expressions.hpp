// Operators and functions on items. Each gives lazy items, element by element, and keeps temporary arrays alive.
//
// - Axes line up from the left, and missing ones are 1. An extent of 1 broadcasts, but along the items only that of a
//   stored array. So [n, heads] times [n, heads, d] scales each head, and a bias is [1, d].
// - The result has the wider floating type of the items, and at least float. A number takes that type. Integers stay
//   integers, of 64 bits, under +, -, *, relu and abs, and otherwise become doubles.
// - An item is dropped if one of its inputs is.
#pragma once

#include "operations.hpp"

namespace strew {
namespace detail {

/// Whether a T makes an expression of what it is combined with.
template <class T>
inline constexpr bool is_expression = is_view<plain_t<T>> || is_described<T>;

template <class T>
inline constexpr bool is_operand = is_expression<T> || is_source<T> || is_number<plain_t<T>>;

template <class T>
using if_expression = std::enable_if_t<is_expression<T>, int>;

template <class A, class B>
using if_operands = std::enable_if_t<(is_expression<A> && is_operand<B>) || (is_operand<A> && is_expression<B>), int>;

template <class Rule, class... Operands>
auto expression_of(Operands&&... operands) {
  keeper kept;
  return kept.wrap(detail::operate<Rule>(kept(std::forward<Operands>(operands))...));
}

}  // namespace detail

/// max(x, 0). NaN stays NaN.
template <class Items, detail::if_expression<Items> = 0>
auto relu(Items&& items) {
  return detail::expression_of<detail::relu_rule>(std::forward<Items>(items));
}

/// x, or slope * x below 0.
template <class Items, class Slope, detail::if_expression<Items> = 0, std::enable_if_t<detail::is_real<Slope>, int> = 0>
auto leaky_relu(Items&& items, Slope slope) {
  return detail::expression_of<detail::leaky_relu_rule>(std::forward<Items>(items), slope);
}

/// 1 / (1 + e^-x)
template <class Items, detail::if_expression<Items> = 0>
auto sigmoid(Items&& items) {
  return detail::expression_of<detail::sigmoid_rule>(std::forward<Items>(items));
}

/// x / (1 + e^-x)
template <class Items, detail::if_expression<Items> = 0>
auto silu(Items&& items) {
  return detail::expression_of<detail::silu_rule>(std::forward<Items>(items));
}

template <class Items, detail::if_expression<Items> = 0>
auto tanh(Items&& items) {
  return detail::expression_of<detail::tanh_rule>(std::forward<Items>(items));
}

template <class Items, detail::if_expression<Items> = 0>
auto exp(Items&& items) {
  return detail::expression_of<detail::exp_rule>(std::forward<Items>(items));
}

template <class Items, detail::if_expression<Items> = 0>
auto log(Items&& items) {
  return detail::expression_of<detail::log_rule>(std::forward<Items>(items));
}

template <class Items, detail::if_expression<Items> = 0>
auto sqrt(Items&& items) {
  return detail::expression_of<detail::sqrt_rule>(std::forward<Items>(items));
}

template <class Items, detail::if_expression<Items> = 0>
auto abs(Items&& items) {
  return detail::expression_of<detail::abs_rule>(std::forward<Items>(items));
}

namespace detail::expressions {

// So that argument-dependent look-up finds the functions too.
using strew::abs;
using strew::exp;
using strew::leaky_relu;
using strew::log;
using strew::relu;
using strew::sigmoid;
using strew::silu;
using strew::sqrt;
using strew::tanh;

template <class A, class B, if_operands<A, B> = 0>
auto operator+(A&& a, B&& b) {
  return detail::expression_of<sum_rule>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, if_operands<A, B> = 0>
auto operator-(A&& a, B&& b) {
  return detail::expression_of<difference_rule>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, if_operands<A, B> = 0>
auto operator*(A&& a, B&& b) {
  return detail::expression_of<product_rule>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, if_operands<A, B> = 0>
auto operator/(A&& a, B&& b) {
  return detail::expression_of<quotient_rule>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, if_expression<A> = 0>
auto operator-(A&& a) {
  return detail::expression_of<negation_rule>(std::forward<A>(a));
}

}  // namespace detail::expressions
}  // namespace strew
