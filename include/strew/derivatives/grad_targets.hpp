// Whose gradient a term gives: that of the item which asks, or that of out's old value.
#pragma once

#include "../items/lanewise.hpp"
#include "../items/per_item.hpp"

namespace strew::detail {

template <class Items, bool SplitsTies>
struct item_term_site {
  static constexpr bool splits_ties = SplitsTies;

  const Items& described;
  int64_t items;

  auto value() const { return detail::per_item(described); }
  auto position(int64_t /*old*/) const { return detail::per_item<aspect::position>(described); }
};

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

/// Makes out's old value the item.
template <class Old, bool SplitsTies>
struct old_term_site {
  static constexpr bool splits_ties = SplitsTies;

  const Old& old;
  int64_t items;

  Old value() const { return old; }
  auto position(int64_t of_old) const { return detail::make_transformed(constant_position{{}, of_old}, old); }
};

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

/// The other argument only brings along which items are dropped.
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
