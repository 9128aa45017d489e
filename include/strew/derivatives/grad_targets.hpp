// The target of a gradient rule: the item that asks for a row of the rule's table, or out's old value.
//
//     auto value() const;                // A table of the target's value
//     auto position(int64_t old) const;  // A table of its position, where out's old value has the position `old`
//     int64_t items;                     // The number of items in the call
#pragma once

#include "../items/lanewise.hpp"
#include "../items/per_item.hpp"

namespace strew::detail {

/// The item that asks for a row.
template <class Items, bool SplitsTies>
struct item_grad_target {
  static constexpr bool splits_ties = SplitsTies;

  const Items& described;
  int64_t items;

  auto value() const { return detail::per_item(described); }
  auto position(int64_t /*old*/) const { return detail::per_item<aspect::position>(described); }
  auto weight() const { return detail::per_item<aspect::weight>(described); }
};

/// The same position for every value.
struct constant_position : lane_function {
  int64_t position;

  template <class Value>
  STREW_DETAIL_INLINE int64_t operator()(const Value& /*unused*/) const {
    return position;
  }

  template <class Lanes, class Value>
  STREW_DETAIL_INLINE auto on_lanes(const Value& /*unused*/) const {
    return cast<typename Lanes::template of<int64_t>>(position);
  }
};

/// Out's old value.
template <class Old, bool SplitsTies>
struct old_grad_target {
  static constexpr bool splits_ties = SplitsTies;

  const Old& old;
  int64_t items;

  Old value() const { return old; }
  auto position(int64_t of_old) const { return detail::make_transformed(constant_position{{}, of_old}, old); }
};

/// The gradient of out's old value: all of `grad` where keep_empty() kept it, or else an item's under include_self(),
/// or else 0. `count_scale` is 0 for an empty group.
struct old_gradient_rule {
  bool include_self;
  bool keep_empty;

  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& as_item, const V& grad, const V& count_scale) const {
    const V zero = cast<V>(0);
    const V if_not_kept = include_self ? as_item : zero;
    return choose(count_scale == zero, keep_empty ? grad : if_not_kept, if_not_kept);
  }
};

/// Returns its first argument. The second is an input only so that the result drops the items that it drops.
template <class T>
struct first_of_two : lane_function {
  template <class A, class B>
  STREW_DETAIL_INLINE T operator()(const A& a, const B& /*b*/) const {
    return cast<T>(a);
  }

  template <class Lanes, class A, class B>
  STREW_DETAIL_INLINE static A on_lanes(const A& a, const B& /*b*/) {
    return a;
  }
};

}  // namespace strew::detail
