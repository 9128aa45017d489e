// Checks that a bound reducer keeps the contract, and fits the outputs of a call.
#pragma once

#include "../core/outputs.hpp"
#include "contract.hpp"

namespace strew::detail {

template <class Result, class First, class... Rest>
constexpr bool result_fits_outputs() {
  constexpr size_t outputs = 1 + sizeof...(Rest);
  if constexpr (outputs == 1 && !is_tuple<Result>) {
    return is_castable<First, Result>;
  } else {
    return count_parts<Result>() == outputs && (is_tuple<Result> || outputs <= max_parts);
  }
}

template <unsigned Positions, class... Outs, size_t... I>
constexpr bool positions_are_integers(std::index_sequence<I...> /*outputs*/) {
  return (((Positions >> I & 1U) == 0 || is_integer<Outs>)&&...);
}

/// Checks that a reducer has the members of the contract. Only the first that is missing gets a message.
template <class Reducer, class Item>
constexpr bool check_members() {
  constexpr bool never = sizeof(Reducer) == 0;
  if constexpr (std::is_same_v<Reducer, refused>) {
    return false;
  } else if constexpr (is_output<Reducer>) {
    static_assert(never,
                  "strew: an array stands in the place of the reducer. Weights do not follow the groups: pass "
                  "strew::weighted(items, weights) as the items. Several outputs go in strew::outputs(a, b).");
  } else if constexpr (!detected<state_t, Reducer>) {
    static_assert(never,
                  "strew: a reducer needs `state identity() const`, or a `bind<Item, Out>() const` that returns "
                  "a reducer. To reduce with an operator, use strew::monoid(op, identity).");
  } else if constexpr (!std::is_trivially_copyable_v<state_t<Reducer>>) {
    static_assert(never, "strew: a reducer's state must be trivially copyable.");
  } else if constexpr (!detected<lift_t, Reducer, Item>) {
    static_assert(never,
                  "strew: a reducer needs `state lift(value, std::int64_t position) const` for the items' type.");
  } else if constexpr (!detected<combine_t, Reducer>) {
    static_assert(never, "strew: a reducer needs `state combine(state, state) const`.");
  } else if constexpr (!detected<result_t, Reducer>) {
    static_assert(never, "strew: a reducer needs `finish(state, std::int64_t count) const`.");
  } else {
    return true;
  }
  return false;
}

template <class Reducer, class Item, class... Outs>
constexpr bool check_reducer() {
  constexpr bool never = sizeof(Reducer) == 0;
  if constexpr (!check_members<Reducer, Item>()) {
    return false;
  } else if constexpr (!result_fits_outputs<result_t<Reducer>, Outs...>()) {
    static_assert(never,
                  "strew: the reducer's result does not fit the outputs, in number or in type. argmin and argmax "
                  "need strew::outputs(values, positions).");
  } else if constexpr (!positions_are_integers<traits_of<Reducer>::position_outputs, Outs...>(
                           std::index_sequence_for<Outs...>{})) {
    static_assert(never, "strew: positions must be of an integer type, as in strew::outputs(values, positions).");
  } else {
    return true;
  }
  return false;
}

}  // namespace strew::detail
