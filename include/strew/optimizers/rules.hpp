// The rules of the built-in optimisers, and how kernels apply any rule.
//
// A user's rule has the members that optimizers.hpp describes. A built-in one has start<T>(step), which reads its rate
// once for a call and returns a rule in T. That one has apply<Lanes>, which takes several columns at once.
#pragma once

#include "../core/rows.hpp"
#include "parameter.hpp"

namespace strew::detail {

struct built_in_rule {
  STREW_DETAIL_NOT_EMPTY
};

template <class Rule>
inline constexpr bool is_built_in = std::is_base_of_v<built_in_rule, Rule>;

template <class Rule>
using row_states_t = decltype(Rule::row_states);

/// Whether a rule looks at the whole of a row's gradient first.
template <class Rule>
inline constexpr bool is_rowwise = detected<row_states_t, Rule>;

/// How many of a rule's states, which come first, have one number for a row.
template <class Rule, bool = is_rowwise<Rule>>
inline constexpr size_t row_states_of = 0;
template <class Rule>
inline constexpr size_t row_states_of<Rule, true> = static_cast<size_t>(Rule::row_states);

template <class T>
struct sgd_step : built_in_rule {
  T rate;

  template <class Lanes, class V>
  STREW_DETAIL_INLINE V apply(const V& weight, const V& gradient) const {
    return multiply_add(Lanes::broadcast(-rate), gradient, weight);
  }
};

/// weight - rate * direction / (sqrt(squares) + epsilon)
template <class T>
struct scaled_step : built_in_rule {
  T rate;
  T epsilon;

  template <class Lanes, class V>
  STREW_DETAIL_INLINE V descend(const V& weight, const V& direction, const V& squares) const {
    const V scaled = direction / add(Lanes::square_root(squares), Lanes::broadcast(epsilon));
    return multiply_add(Lanes::broadcast(-rate), scaled, weight);
  }
};

template <class T>
struct adagrad_step : scaled_step<T> {
  template <class Lanes, class V>
  STREW_DETAIL_INLINE V apply(const V& weight, const V& gradient, V& sum) const {
    sum = multiply_add(gradient, gradient, sum);
    return this->template descend<Lanes>(weight, gradient, sum);
  }
};

template <class T>
struct rowwise_adagrad_step : scaled_step<T> {
  static constexpr int row_states = 1;

  STREW_DETAIL_INLINE sgd_step<T> for_row(T mean_square, T& sum) const {
    sum = add(sum, mean_square);
    return {{}, this->rate / add(math::sqrt(sum), this->epsilon)};
  }
};

/// Its rate has the correction for the bias of the first steps.
template <class T>
struct adam_step : scaled_step<T> {
  T mean_gain;  // 1 - beta1
  T square_gain;

  template <class Lanes, class V>
  STREW_DETAIL_INLINE V apply(const V& weight, const V& gradient, V& mean, V& square) const {
    mean = multiply_add(subtract(gradient, mean), Lanes::broadcast(mean_gain), mean);
    square = multiply_add(subtract(multiply(gradient, gradient), square), Lanes::broadcast(square_gain), square);
    return this->template descend<Lanes>(weight, mean, square);
  }
};

struct sgd_rule : built_in_rule {
  parameter rate;

  template <class T>
  STREW_DETAIL_INLINE sgd_step<T> start(uint64_t /*step*/) const {
    return {{}, static_cast<T>(rate.read())};
  }
};

template <template <class> class Step>
struct adagrad_rule : built_in_rule {
  parameter rate;
  double epsilon;

  template <class T>
  STREW_DETAIL_INLINE Step<T> start(uint64_t /*step*/) const {
    return {{{}, static_cast<T>(rate.read()), static_cast<T>(epsilon)}};
  }
};

struct adam_rule : built_in_rule {
  parameter rate;
  double beta1;
  double beta2;
  double epsilon;

  template <class T>
  STREW_DETAIL_INLINE adam_step<T> start(uint64_t step) const {
    const double corrected = rate.read() * math::sqrt(1 - power(beta2, step)) / (1 - power(beta1, step));
    return {
        {{}, static_cast<T>(corrected), static_cast<T>(epsilon)}, static_cast<T>(1 - beta1), static_cast<T>(1 - beta2)};
  }

 private:
  STREW_DETAIL_INLINE static double power(double base, uint64_t exponent) {
    double result = 1;
    for (; exponent != 0; exponent >>= 1, base *= base) result *= (exponent & 1U) != 0 ? base : 1;
    return result;
  }
};

STREW_DETAIL_ALLOW_CONVERSIONS_BEGIN
/// Returns the new weights of some columns, and changes their states.
template <class Lanes, class Rule, class V, class... States>
STREW_DETAIL_INLINE V apply_rule(const Rule& rule, const V& weights, const V& gradients, States&... states) {
  if constexpr (is_built_in<Rule>) {
    return rule.template apply<Lanes>(weights, gradients, states...);
  } else if constexpr (Lanes::count == 1) {
    return static_cast<V>(rule(weights, gradients, states...));
  } else {
    return Lanes::apply_in_place(rule, weights, gradients, states...);
  }
}
STREW_DETAIL_ALLOW_CONVERSIONS_END

}  // namespace strew::detail
