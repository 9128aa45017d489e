// The common ground of reducers that pick one item and remember its position.
#pragma once

#include "contract.hpp"

namespace strew::detail {

/// A value and where it came from.
template <class Value, class Position>
struct located {
  static constexpr size_t parts = 2;

  Value value;
  Position position;

  template <class Condition>
  STREW_DETAIL_INLINE located or_if(const Condition& condition, const located& other) const {
    return {choose(condition, other.value, value), choose(condition, other.position, position)};
  }
};

template <class T, class Lanes>
struct picker : reducer_traits {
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
