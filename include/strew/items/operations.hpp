// The operators and functions of expressions, as rules on lanes, and the types in which they compute.
#pragma once

#include "../core/elementary.hpp"
#include "lanewise.hpp"
#include "weighted.hpp"

namespace strew::detail {

// sum_rule and product_rule are in lanewise.hpp.

struct difference_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& a, const V& b) const {
    return subtract(a, b);
  }
};

struct quotient_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& a, const V& b) const {
    return a / b;
  }
};

/// A rule of two arguments, of which one is a number. The number is no node, so it is never loaded.
template <class Rule, class T, bool NumberIsFirst>
struct with_number {
  T number;

  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& x) const {
    return NumberIsFirst ? Rule{}(cast<V>(number), x) : Rule{}(x, cast<V>(number));
  }
};

struct negation_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& x) const {
    return detail::negative(x);
  }
};

struct abs_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& x) const {
    if constexpr (std::is_floating_point_v<lane_t<V>>) {
      return detail::magnitude(x);
    } else {
      const V zero = cast<V>(0);
      return detail::blend(x < zero, subtract(zero, x), x);
    }
  }
};

struct relu_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& x) const {
    const V zero = cast<V>(0);
    return detail::blend(x < zero, zero, x);
  }
};

struct leaky_relu_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& x, const V& slope) const {
    return detail::blend(x < cast<V>(0), multiply(x, slope), x);
  }
};

struct sigmoid_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& x) const {
    return detail::sigmoid_of(x);
  }
};

struct silu_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& x) const {
    return detail::silu_of(x);
  }
};

struct tanh_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& x) const {
    return detail::tanh_of(x);
  }
};

struct exp_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& x) const {
    return detail::exp_of(x);
  }
};

struct log_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& x) const {
    return detail::log_of(x);
  }
};

/// Only the Lanes know their instruction for this.
struct sqrt_rule {};

/// Like lanewise_function, but its inputs broadcast in lanes.
template <class T, class Rule>
struct operation : lane_function {
  Rule rule;

  template <class... Values>
  STREW_DETAIL_INLINE T operator()(const Values&... values) const {
    return on_lanes<one_lane<>>(values...);
  }

  template <class Lanes, class... Values>
  STREW_DETAIL_INLINE typename Lanes::template of<T> on_lanes(const Values&... values) const {
    if constexpr (std::is_same_v<Rule, sqrt_rule>) {
      return Lanes::square_root(cast<typename Lanes::template of<T>>(values)...);
    } else {
      return rule(cast<typename Lanes::template of<T>>(values)...);
    }
  }
};

template <class T, class Rule>
inline constexpr bool broadcasts_in_lanes<operation<T, Rule>> = true;

/// Items of type T that are rule(inputs[i]...).
template <class T, class Rule, class... Inputs>
auto make_operation(const Rule& rule, const Inputs&... inputs) {
  using function = elementwise<operation<T, Rule>, T, argument_t<typename Inputs::value_type>...>;
  return transformed_items<function, Inputs...>{item_node<Inputs...>(inputs...), {{{}, rule}}};
}

template <class Rule>
inline constexpr bool takes_complex = std::is_same_v<Rule, sum_rule> || std::is_same_v<Rule, difference_rule> ||
                                      std::is_same_v<Rule, product_rule> || std::is_same_v<Rule, negation_rule>;

template <class Rule>
inline constexpr bool keeps_integers =
    takes_complex<Rule> || std::is_same_v<Rule, abs_rule> || std::is_same_v<Rule, relu_rule>;

/// Like product_t, but double for two integers.
template <class A, class B>
using floating_product_t = std::conditional_t<std::is_integral_v<product_t<A, B>>, double, product_t<A, B>>;

/// The type in which a rule computes on an A and a B. It is that of their product, but integers are signed if they fit,
/// since a difference may be negative.
template <class Rule, class A, class B>
using operation_t =
    std::conditional_t<!keeps_integers<Rule>, floating_product_t<A, B>,
                       std::conditional_t<std::is_integral_v<product_t<A, B>> && sizeof(A) < 8 && sizeof(B) < 8,
                                          int64_t, product_t<A, B>>>;

/// The type that a number takes beside items of type T: their floating type, if they have one.
template <class Number, class T>
using number_t = std::conditional_t<std::is_integral_v<T>, Number,
                                    std::conditional_t<is_complex<Number>, complex<real_t<T>>, real_t<T>>>;

template <class Rule, class... T>
constexpr bool check_operand_types() {
  constexpr bool are_numbers = (is_number<T> && ...);
  constexpr bool are_real = takes_complex<Rule> || !(is_complex<T> || ...);
  static_assert(are_numbers, "strew: operators and functions need items that are numbers. Use strew::transformed.");
  static_assert(are_real, "strew: complex items have +, - and * alone. For other functions use strew::transformed.");
  return are_numbers && are_real;
}

/// The description of rule(a). After an error it is that of `a`, so that no other error follows.
template <class Rule, class A>
auto operate(const A& a) {
  const auto items = detail::as_items(a, "items");
  using value = typename decltype(items)::value_type;
  if constexpr (check_operand_types<Rule, value>()) {
    return detail::make_operation<operation_t<Rule, value, value>>(Rule{}, items);
  } else {
    return items;
  }
}

template <class Rule, bool NumberIsFirst, class Items, class Number>
auto operate_with_number(const Items& items, const Number& number) {
  using value = typename Items::value_type;
  if constexpr (check_operand_types<Rule, value, Number>()) {
    using T = operation_t<Rule, value, number_t<Number, value>>;
    return detail::make_operation<T>(with_number<Rule, T, NumberIsFirst>{cast<T>(number)}, items);
  } else {
    return items;
  }
}

/// The description of rule(a, b), where either may be a number.
template <class Rule, class A, class B>
auto operate(const A& a, const B& b) {
  if constexpr (is_number<A>) {
    return detail::operate_with_number<Rule, true>(detail::as_items(b, "items"), a);
  } else if constexpr (is_number<B>) {
    return detail::operate_with_number<Rule, false>(detail::as_items(a, "items"), b);
  } else {
    const auto left = detail::as_items(a, "items");
    const auto right = detail::as_items(b, "items");
    using left_value = typename decltype(left)::value_type;
    using right_value = typename decltype(right)::value_type;
    if constexpr (check_operand_types<Rule, left_value, right_value>()) {
      return detail::make_operation<operation_t<Rule, left_value, right_value>>(Rule{}, left, right);
    } else {
      return left;
    }
  }
}

}  // namespace strew::detail
