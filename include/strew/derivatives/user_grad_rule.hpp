// The gradient rule of a user's reducer, from its `derivative`.
#pragma once

#include "grad_rules.hpp"

namespace strew::detail {

template <class State>
struct group_total {
  State state;
  int64_t count;
};

/// Finds each group's state and count with a user's reducer, and leaves them unfinished. The first output is a T that
/// only holds out's old value until the reduction reads it.
template <class Reducer, class T>
struct total_of {
  using state = state_t<Reducer>;

  Reducer reducer;

  STREW_DETAIL_INLINE state identity() const { return reducer.identity(); }
  template <class Value, class = lift_t<Reducer, Value>>
  STREW_DETAIL_INLINE state lift(const Value& value, int64_t position) const {
    return detail::lift(reducer, value, position);
  }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const { return reducer.combine(a, b); }
  STREW_DETAIL_INLINE tuple<T, group_total<state>> finish(const state& all, int64_t count) const {
    return detail::tuple_of(T{}, group_total<state>{all, count});
  }
};

template <class Reducer, class Item>
using derivative_t = decltype(std::declval<const Reducer&>().derivative(
    std::declval<const Item&>(), int64_t{}, std::declval<const state_t<Reducer>&>(), int64_t{}));

/// The sum, over the outputs, of the user's derivative times that output's gradient.
template <class Reducer, class T>
struct user_rule {
  Reducer reducer;

  STREW_DETAIL_ALLOW_CONVERSIONS_BEGIN
  template <class Value, class... Grads>
  STREW_DETAIL_INLINE T operator()(const Value& value, int64_t position, const group_total<state_t<Reducer>>& total,
                                   const Grads&... grads) const {
    return times(reducer.derivative(value, position, total.state, total.count), std::index_sequence_for<Grads...>{},
                 grads...);
  }
  STREW_DETAIL_ALLOW_CONVERSIONS_END

  template <class Slopes, size_t... I, class... Grads>
  STREW_DETAIL_INLINE static T times(const Slopes& slopes, std::index_sequence<I...> /*outputs*/,
                                     const Grads&... grads) {
    return sum_rule{}(multiply(cast<T>(detail::part<I, sizeof...(I)>(slopes)), cast<T>(grads))...);
  }
};

template <class Reducer, class T>
struct user_grad_rule : grad_rule_traits {
  static constexpr size_t outputs = count_outputs<result_t<Reducer>, T>();
  static constexpr size_t gradients = outputs;
  static constexpr bool stats_need_old = true;
  static constexpr bool needs_value = true;

  Reducer reducer;

  total_of<Reducer, T> stats(const stats_settings& /*asked*/) const { return {reducer}; }

  template <class Target, class... Tables>
  auto table(const Target& target, const Tables&... tables) const {
    const auto all = detail::tuple_of(tables...);
    return detail::unpack(detail::slice<0, gradients>(all), [&](const auto&... grads) {
      return detail::make_transformed(user_rule<Reducer, T>{reducer}, target.value(), target.position(-1),
                                      at<gradients + 1>(all), grads...);
    });
  }
};

}  // namespace strew::detail
