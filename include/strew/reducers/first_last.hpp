// first and last: the item with the least or the greatest position.
#pragma once

#include "arg_reducer_base.hpp"
#include "contract.hpp"
#include "exact_types.hpp"

namespace strew {
namespace detail {

template <class T, bool Last, class Lanes = one_lane<>>
struct end_item_of : arg_reducer_base<T, Lanes> {
  static constexpr bool picks_last = Last;
  using typename arg_reducer_base<T, Lanes>::state;
  using typename arg_reducer_base<T, Lanes>::value_lanes;
  using typename arg_reducer_base<T, Lanes>::position_lanes;

  STREW_DETAIL_INLINE state identity() const {
    return {value_lanes{}, Last ? cast<position_lanes>(-2) : this->after_all()};  // -1 is out's old value.
  }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    return a.or_if(Last ? a.position < b.position : b.position < a.position, b);
  }
  STREW_DETAIL_INLINE auto finish(const state& picked, int64_t /*count*/) const { return picked.value; }

  template <class Other>
  STREW_DETAIL_INLINE end_item_of<T, Last, Other> across(Other /*lanes*/) const {
    return {};
  }
};

template <bool Last, class Named>
struct end_item {
  template <class Item, class Out>
  auto bind() const {
    if constexpr (!is_number<Item> || !is_number<Out>) {
      return end_item_of<named_or_t<Named, Item>, Last>{};
    } else if constexpr (is_real<Item> && is_real<Out>) {
      return end_item_of<picked_t<Named, Item, Out>, Last>{};
    } else if constexpr (check_numbers<Item, Out>()) {
      return end_item_of<named_or_t<Named, wider_t<Item, Out>>, Last>{};
    } else {
      return refused{};
    }
  }
};

}  // namespace detail

/// The group's first item, of any trivially copyable type; 0 for an empty group.
template <class T = void>
struct first : detail::end_item<false, T> {};

/// Likewise its last.
template <class T = void>
struct last : detail::end_item<true, T> {};

}  // namespace strew
