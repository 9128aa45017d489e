// The chain rule for one node of an expression: from the gradient of its values to that of one of its inputs.
#pragma once

#include "../items/operations.hpp"
#include "../items/partial_derivative.hpp"

namespace strew::detail {

/// The gradient of x, from the gradient `grad` of Rule(x).
template <class Rule>
struct gradient_rule;

template <>
struct gradient_rule<relu_rule> {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& grad, const V& x) const {
    const V zero = cast<V>(0);
    return detail::blend(x <= zero, zero, grad);
  }
};

template <>
struct gradient_rule<abs_rule> {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& grad, const V& x) const {
    const V zero = cast<V>(0);
    return detail::blend(x == zero, zero, detail::blend(x < zero, detail::negative(grad), grad));
  }
};

/// From x, since s (1 - s) loses all its bits as s nears 1.
template <>
struct gradient_rule<sigmoid_rule> {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& grad, const V& x) const {
    const V decay = detail::decay_of(x);
    const V total = add(cast<V>(1), decay);
    return multiply(grad, decay / multiply(total, total));
  }
};

/// tanh(x) = 2 sigmoid(2 x) - 1
template <>
struct gradient_rule<tanh_rule> {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& grad, const V& x) const {
    return multiply(grad, gradient_rule<sigmoid_rule>{}(cast<V>(4), add(x, x)));
  }
};

/// The slope is sigmoid(x) (1 + x sigmoid(-x)).
template <>
struct gradient_rule<silu_rule> {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& grad, const V& x) const {
    const V one = cast<V>(1);
    const V decay = detail::decay_of(x);
    const V larger = one / add(one, decay);
    const V smaller = multiply(decay, larger);
    const auto is_negative = x < cast<V>(0);
    const V rest = multiply_add(detail::within_exponential_limit(x), detail::blend(is_negative, larger, smaller), one);
    return multiply(grad, multiply(detail::blend(is_negative, smaller, larger), rest));
  }
};

template <>
struct gradient_rule<exp_rule> {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& grad, const V& x) const {
    return multiply(grad, detail::exp_of(x));
  }
};

template <>
struct gradient_rule<log_rule> : quotient_rule {};

/// This one takes the root in the place of x.
template <>
struct gradient_rule<sqrt_rule> {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& grad, const V& root) const {
    return grad / add(root, root);
  }
};

/// The gradient of the divisor. It does not square that, which could overflow.
template <>
struct gradient_rule<quotient_rule> {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& grad, const V& dividend, const V& divisor) const {
    return multiply(detail::negative(grad), dividend / divisor / divisor);
  }
};

template <class T>
struct gradient_rule<with_number<quotient_rule, T, true>> {
  T dividend;

  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& grad, const V& x) const {
    return gradient_rule<quotient_rule>{}(grad, cast<V>(dividend), x);
  }
};

template <class T>
struct gradient_rule<with_number<leaky_relu_rule, T, false>> {
  T slope;

  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& grad, const V& x) const {
    return detail::blend(x <= cast<V>(0), multiply(grad, cast<V>(slope)), grad);
  }
};

template <class Rule>
using gradient_rule_size_t = decltype(sizeof(gradient_rule<Rule>));

/// The rule that a function of `transformed` follows, or else `unknown_rule`.
struct unknown_rule {};

template <class F>
auto rule_of(const F& /*f*/) {
  if constexpr (is_standard<F, std::plus>) {
    return sum_rule{};
  } else if constexpr (is_standard<F, std::minus>) {
    return difference_rule{};
  } else if constexpr (is_standard<F, std::multiplies>) {
    return product_rule{};
  } else if constexpr (is_standard<F, std::divides>) {
    return quotient_rule{};
  } else if constexpr (is_standard<F, std::negate>) {
    return negation_rule{};
  } else {
    return unknown_rule{};
  }
}

template <class T, class Rule>
Rule rule_of(const lanewise_function<T, Rule>& f) {
  return f.rule;
}

template <class T, class Rule>
Rule rule_of(const operation<T, Rule>& f) {
  return f.rule;
}

/// Builds the gradient of input K of a node, in the type T. Each overload of `through` serves some rules.
template <size_t K, class T, class Node, class Upstream>
class input_gradient_builder {
 public:
  input_gradient_builder(const Node& node, const Upstream& upstream) : node_(node), upstream_(upstream) {}

  Upstream through(sum_rule /*rule*/) const { return upstream_; }
  auto through(difference_rule /*rule*/) const { return with_sign<K == 1>(); }
  auto through(negation_rule /*rule*/) const { return with_sign<true>(); }
  auto through(product_rule rule) const { return apply(rule, input<1 - K>()); }
  auto through(sqrt_rule /*rule*/) const { return apply(gradient_rule<sqrt_rule>{}, node_); }

  auto through([[maybe_unused]] quotient_rule rule) const {
    if constexpr (K == 0) {
      return apply(rule, input<1>());
    } else {
      return apply(gradient_rule<quotient_rule>{}, input<0>(), input<1>());
    }
  }

  template <class Rule, class U, bool NumberIsFirst>
  auto through([[maybe_unused]] const with_number<Rule, U, NumberIsFirst>& rule) const {
    if constexpr (std::is_same_v<Rule, sum_rule> || std::is_same_v<Rule, difference_rule>) {
      return with_sign<(std::is_same_v<Rule, difference_rule> && NumberIsFirst)>();
    } else if constexpr (detected<gradient_rule_size_t, with_number<Rule, U, NumberIsFirst>>) {
      return apply(gradient_rule<with_number<Rule, U, NumberIsFirst>>{rule.number}, input<0>());
    } else {
      return apply(with_number<Rule, T, false>{cast<T>(rule.number)});  // It is linear.
    }
  }

  template <class Rule>
  auto through(const Rule& /*rule*/) const {
    constexpr bool has_derivative = detected<gradient_rule_size_t, Rule>;
    static_assert(has_derivative,
                  "strew: a tracked array is under a function that has no derivative. Write it with strew's operators "
                  "and functions, or give it one: strew::transformed(strew::with_derivative(f, df), ...).");
    if constexpr (has_derivative) {
      return apply(gradient_rule<Rule>{}, input<0>());
    } else {
      return upstream_;  // A stand-in, so that no other error follows
    }
  }

  template <class Derivative, class Indices, class... Inputs>
  auto through_derivative(const Derivative& derivative, const basic_item_node<Indices, Inputs...>& inputs) const {
    using partial = partial_derivative<T, K, sizeof...(Inputs), Derivative>;
    using function = elementwise<partial, T, argument_t<typename Inputs::value_type>...>;
    return apply(product_rule{}, transformed_items<function, Inputs...>{inputs, {{derivative}}});
  }

 private:
  template <size_t J>
  const auto& input() const {
    return detail::at<J>(node_.children);
  }

  /// rule(upstream, others...)
  template <class Rule, class... Others>
  auto apply(const Rule& rule, const Others&... others) const {
    auto items = detail::make_operation<T>(rule, upstream_, others...);
    items.shape = node_.shape;
    return items;
  }

  template <bool IsNegated>
  auto with_sign() const {
    if constexpr (IsNegated) {
      return apply(negation_rule{});
    } else {
      return upstream_;
    }
  }

  const Node& node_;
  const Upstream& upstream_;
};

template <class Function>
inline constexpr bool is_differentiable = false;
template <class Function, class Derivative>
inline constexpr bool is_differentiable<differentiable<Function, Derivative>> = true;

/// Lazy items that are `upstream` times the derivative of `node` by its input K, element by element, before any sum
/// over the axes along which that input broadcasts.
///
/// Both arguments have been placed, and so has the result. It reads only the inputs that it needs, and drops the items
/// that `upstream` drops. Where the derivative is 1 it is `upstream` itself, and otherwise it has the node's shape and
/// the wider floating type of the two.
template <size_t K, class Function, class... Inputs, class Upstream>
auto input_gradient(const transformed_items<Function, Inputs...>& node, const Upstream& upstream) {
  using T = floating_product_t<typename Upstream::value_type, typename Function::result_type>;
  const input_gradient_builder<K, T, transformed_items<Function, Inputs...>, Upstream> builder(node, upstream);
  if constexpr (is_differentiable<Function>) {
    return builder.through_derivative(node.function.derivative, node);
  } else {
    return builder.through(detail::rule_of(node.function.f));
  }
}

}  // namespace strew::detail
