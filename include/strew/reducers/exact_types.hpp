// The accumulators of reducers that never round or wrap: they hold any item, and any old value of out.
#pragma once

#include "contract.hpp"
#include "exact_real.hpp"
#include "wide_integer.hpp"

namespace strew::detail {

/// A type that holds the values of both A and B, which are real numbers. It is a built-in one wherever there is one.
template <class A, class B>
constexpr auto exact_common_type() {
  using wider = wider_t<A, B>;
  constexpr bool are_integers = std::is_integral_v<A> && std::is_integral_v<B>;
  if constexpr (are_integers && (holds_all<A, B> || holds_all<B, A>)) {
    return type_tag<std::conditional_t<holds_all<A, B>, A, B>>{};
  } else if constexpr (holds_all<wider, A> && holds_all<wider, B>) {
    return type_tag<wider>{};
  } else {
    return type_tag<std::conditional_t<are_integers, wide_integer, exact_real>>{};
  }
}

template <class A, class B>
using exact_common_t = typename decltype(exact_common_type<compute_t<A>, compute_t<B>>())::type;

/// The accumulator of a reducer that picks one of its real items. Integers ignore a named one, which could only lose
/// bits. Rounding keeps the order, so they may round on their way to a floating out, unless it `TellsWhich` item won.
template <class Named, class Item, class Out, bool TellsWhich = false>
constexpr auto picked_type() {
  if constexpr (!std::is_void_v<Named> && !std::is_integral_v<Item>) {
    return type_tag<compute_t<Named>>{};
  } else if constexpr (!std::is_integral_v<Out> && !TellsWhich) {
    return type_tag<wider_t<Item, Out>>{};
  } else {
    return type_tag<exact_common_t<Item, Out>>{};
  }
}

template <class Named, class Item, class Out, bool TellsWhich = false>
using picked_t = typename decltype(picked_type<Named, Item, Out, TellsWhich>())::type;

}  // namespace strew::detail
