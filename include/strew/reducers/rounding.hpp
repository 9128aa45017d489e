// Whether a reducer's states round in float, so that a back end must keep its chains of combines short.
#pragma once

#include "../core/parts.hpp"
#include "contract.hpp"

namespace strew::detail {

template <class State>
constexpr bool may_hold_floats();

template <class State, size_t... I>
constexpr bool parts_may_hold_floats(std::index_sequence<I...> /*parts*/) {
  return (may_hold_floats<plain_t<decltype(detail::part<I, sizeof...(I)>(std::declval<State&>()))>>() || ...);
}

/// Whether a state may hold floats. That is assumed of a user's struct, whose members cannot be seen.
template <class State>
constexpr bool may_hold_floats() {
  if constexpr (is_number<State>) {
    return std::is_same_v<real_t<State>, float>;
  } else if constexpr (is_tuple<State>) {
    return parts_may_hold_floats<State>(std::make_index_sequence<State::size>{});
  } else if constexpr (detected<parts_t, State>) {
    return parts_may_hold_floats<State>(std::make_index_sequence<State::parts>{});
  } else {
    return true;
  }
}

template <class Reducer>
inline constexpr bool rounds_in_float = !traits_of<Reducer>::is_exact && may_hold_floats<state_t<Reducer>>();

}  // namespace strew::detail
