// any and all. An item is true if it is not zero.
#pragma once

#include "contract.hpp"

namespace strew {
namespace detail {

/// Keeps 0 or 1 in an integer of the items' size, so that vectors of both have the same lanes.
template <class Item, bool All, class Lanes = one_lane<>>
struct logical_of : reducer_traits {
  static constexpr bool needs_count = false;
  static constexpr bool is_exact = true;
  static constexpr unsigned wrapping_outputs = 1;  // Every type holds 0 and 1.
  using accumulator = std::conditional_t<sizeof(compute_t<Item>) == 8, int64_t, int32_t>;
  using state = typename Lanes::template of<accumulator>;

  STREW_DETAIL_INLINE state identity() const { return cast<state>(All ? 1 : 0); }
  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& /*position*/) const {
    return choose(is_nonzero(cast<compute_t<Value>>(value)), cast<state>(1), cast<state>(0));
  }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const { return All ? a & b : a | b; }
  STREW_DETAIL_INLINE state finish(const state& truth, int64_t /*count*/) const { return truth; }

  template <class Other>
  STREW_DETAIL_INLINE logical_of<Item, All, Other> across(Other /*lanes*/) const {
    return {};
  }
};

template <bool All>
struct logical {
  template <class Item, class Out>
  auto bind() const {
    static_assert(is_number<Item> && is_number<Out>, "strew: any and all need numbers or bool.");
    return std::conditional_t < is_number<Item> && is_number<Out>, logical_of<Item, All>, refused > {};
  }
};

}  // namespace detail

/// Whether any item is not zero; false for an empty group.
template <class T = void>
struct any : detail::logical<false> {};

/// Whether no item is zero; true for an empty group.
template <class T = void>
struct all : detail::logical<true> {};

}  // namespace strew
