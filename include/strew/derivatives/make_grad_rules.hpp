// Finds the gradient rules of a bound reducer.
#pragma once

#include "../reducers/fuse.hpp"
#include "../reducers/if_empty.hpp"
#include "exact_extremum.hpp"
#include "grad_rules.hpp"
#include "user_grad_rule.hpp"
#include "weighted_mean_rule.hpp"

namespace strew::detail {

template <class Reducer, class T>
using grad_rule_size_t = decltype(sizeof(grad_rule<Reducer, T>));

/// rules(reducer) makes a tuple with the rule of a bound reducer, or of each reducer that is fused in it.
template <class Item, class Grad>
struct grad_rule_maker {
  template <class Reducer>
  static auto rules(const Reducer& reducer) {
    if constexpr (detected<grad_rule_size_t, Reducer, float>) {
      return detail::tuple_of(grad_rule<Reducer, gradient_type<accumulator_t<Reducer>>>{});
    } else if constexpr (detected<derivative_t, Reducer, argument_t<Item>>) {
      return detail::tuple_of(user_grad_rule<Reducer, gradient_type<Item>>{{}, reducer});
    } else {
      static_assert(
          sizeof(Reducer) == 0,
          "strew: this reducer has no gradient. One of your own needs `derivative(value, std::int64_t position, "
          "state total, std::int64_t count) const`, of its result with respect to the value.");
      return detail::tuple_of(refused{});
    }
  }

  template <class U, bool TakesRoot>
  static auto rules(const variance_of<U, TakesRoot>& reducer) {
    return detail::tuple_of(grad_rule<variance_of<U, TakesRoot>, gradient_type<U>>{{}, reducer.correction});
  }

  template <class U, bool Largest>
  static auto rules(const extremum_of<U, Largest>& /*reducer*/) {
    return detail::tuple_of(grad_rule<extremum_of<compared_t<Item, U>, Largest>, gradient_type<U>>{});
  }

  template <class Reducer, class Out>
  static auto rules(const if_empty_of<Reducer, Out>& reducer) {
    return rules(static_cast<const Reducer&>(reducer));
  }

  template <size_t... I, class... Parts>
  static auto rules(const fused_of<std::index_sequence<I...>, Parts...>& fused) {
    return detail::joined(rules(at<I>(fused.parts).reducer)...);
  }

 private:
  /// The type in which to compute the gradient for an accumulator U. One that is no number counts as a 64-bit integer.
  template <class U>
  using gradient_type = floating_t<wider_t<std::conditional_t<is_number<U>, U, int64_t>, Grad>>;
};

/// Whether a static_assert has found a reducer without a gradient.
template <class Rules>
inline constexpr bool is_refused = false;
template <class... Rules>
inline constexpr bool is_refused<tuple<Rules...>> = (std::is_same_v<Rules, refused> || ...);

}  // namespace strew::detail
