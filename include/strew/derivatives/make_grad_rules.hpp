// From a bound reducer to its terms.
#pragma once

#include "../reducers/fuse.hpp"
#include "../reducers/if_empty.hpp"
#include "exact_extremum.hpp"
#include "grad_rules.hpp"
#include "user_grad_rule.hpp"

namespace strew::detail {

template <class Reducer, class T>
using term_size_t = decltype(sizeof(term_of<Reducer, T>));

/// Makes a tuple of the terms of a bound reducer, and of all that are fused in it.
template <class Item, class Grad>
struct term_maker {
  template <class Reducer>
  static auto terms(const Reducer& reducer) {
    if constexpr (detected<term_size_t, Reducer, float>) {
      return detail::tuple_of(term_of<Reducer, gradient_type<accumulator_t<Reducer>>>{});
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
  static auto terms(const variance_of<U, TakesRoot>& reducer) {
    return detail::tuple_of(term_of<variance_of<U, TakesRoot>, gradient_type<U>>{{}, reducer.correction});
  }

  template <class U, bool Largest>
  static auto terms(const extremum_of<U, Largest>& /*reducer*/) {
    return detail::tuple_of(term_of<extremum_of<compared_t<Item, U>, Largest>, gradient_type<U>>{});
  }

  template <class Reducer, class Out>
  static auto terms(const if_empty_of<Reducer, Out>& reducer) {
    return terms(static_cast<const Reducer&>(reducer));
  }

  template <size_t... I, class... Parts>
  static auto terms(const fused_of<std::index_sequence<I...>, Parts...>& fused) {
    return detail::joined(terms(at<I>(fused.parts).reducer)...);
  }

 private:
  /// An accumulator that is no number stands for a 64-bit integer.
  template <class U>
  using gradient_type = floating_t<wider_t<std::conditional_t<is_number<U>, U, int64_t>, Grad>>;
};

template <class Terms>
inline constexpr bool is_refused = false;
template <class... Terms>
inline constexpr bool is_refused<tuple<Terms...>> = (std::is_same_v<Terms, refused> || ...);

}  // namespace strew::detail
