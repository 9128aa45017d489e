// The base of the reducers that pick one item and keep its position: argmin, argmax, first and last.
#pragma once

#include "../core/blend.hpp"
#include "contract.hpp"

namespace strew::detail {

/// A value and the position of its item.
template <class Value, class Position>
struct located {
  static constexpr size_t parts = 2;

  Value value;
  Position position;

  template <class Condition>
  STREW_DETAIL_INLINE located or_if(const Condition& condition, const located& other) const {
    return {detail::blend(condition, other.value, value), detail::blend(condition, other.position, position)};
  }
};

template <class T, class Lanes>
struct arg_reducer_base : reducer_traits {
  static constexpr bool needs_count = false;
  static constexpr bool is_exact = true;
  static constexpr bool keeps_single_item = true;
  static constexpr bool uses_positions = true;
  using accumulator = T;
  using value_lanes = typename Lanes::template of<T>;
  using position_lanes = typename Lanes::template of<typename Lanes::position_type>;
  using state = located<value_lanes, position_lanes>;

  template <class Value, class Position, std::enable_if_t<is_number<T> || is_castable<T, Value>, int> = 0>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& position) const {
    return {cast<value_lanes>(value), cast<position_lanes>(position)};
  }

  STREW_DETAIL_INLINE static position_lanes after_all() {
    constexpr auto position = highest<typename Lanes::position_type>;
    return cast<position_lanes>(int64_t{position});
  }
};

}  // namespace strew::detail
