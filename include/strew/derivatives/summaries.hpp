// The reducers that find what a gradient needs to know of each group, and the forward result does not tell.
//
// They write every group. Under include_self(), those that need out's old value find it in their first output.
#pragma once

#include "../reducers/arithmetic.hpp"
#include "../reducers/extremum.hpp"
#include "../reducers/first_last.hpp"
#include "../reducers/variance.hpp"

namespace strew::detail {

/// One over the count or its root, or 0 for an empty group. The state goes unused.
template <class T, bool ByRoot, class Lanes = one_lane<>>
struct count_scale_of : count_of<T, Lanes> {
  static constexpr bool needs_count = true;
  static constexpr bool keeps_single_item = false;
  static constexpr bool state_is_result = false;
  using typename count_of<T, Lanes>::state;

  STREW_DETAIL_INLINE static state append(const state& earlier, const state& /*later*/) { return earlier; }
  template <class Old>
  STREW_DETAIL_INLINE state resume(const Old& /*old*/) const {
    return this->identity();
  }
  STREW_DETAIL_INLINE state finish(const state& /*unused*/, int64_t count) const {
    const auto items = static_cast<T>(greatest<int64_t>(count, 1));
    return cast<state>(static_cast<T>(count > 0 ? 1 : 0) / (ByRoot ? std::sqrt(items) : items));
  }

  template <class Other>
  STREW_DETAIL_INLINE count_scale_of<T, ByRoot, Other> across(Other /*lanes*/) const {
    return {};
  }
};

template <class T>
struct factors {
  static constexpr size_t parts = 2;

  T nonzero;  // Their product
  T zeros;    // Their number
};

template <class T, class Lanes = one_lane<>>
struct factors_of : reducer_traits {
  static constexpr bool needs_count = false;
  using accumulator = T;
  using values = typename Lanes::template of<T>;
  using state = factors<values>;

  STREW_DETAIL_INLINE state identity() const { return {cast<values>(1), cast<values>(0)}; }
  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& /*position*/) const {
    const auto is_zero = cast<values>(value) == cast<values>(0);
    return {choose(is_zero, cast<values>(1), cast<values>(value)), choose(is_zero, cast<values>(1), cast<values>(0))};
  }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    return {multiply(a.nonzero, b.nonzero), add(a.zeros, b.zeros)};
  }
  STREW_DETAIL_INLINE auto finish(const state& all, int64_t /*count*/) const {
    return detail::tuple_of(all.nonzero, all.zeros);
  }

  template <class Other>
  STREW_DETAIL_INLINE factors_of<T, Other> across(Other /*lanes*/) const {
    return {};
  }
};

/// The extremum, and either the first position that has it or how many do. That is a choice at run time, so that a call
/// compiles one reduction for both. In a state, the number is 0 only without items, so positions are raised by 2.
template <class T, bool Largest, class Lanes = one_lane<>>
struct winners_of : picker<T, Lanes> {
  static constexpr bool keeps_single_item = false;
  using typename picker<T, Lanes>::state;
  using typename picker<T, Lanes>::value_lanes;
  static constexpr bool is_costly = true;
  using numbers = typename picker<T, Lanes>::position_lanes;

  int counts_ties;  // 0 or 1

  STREW_DETAIL_INLINE state identity() const { return {extremum_of<T, Largest, Lanes>{}.identity(), cast<numbers>(0)}; }
  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& position) const {
    return {cast<value_lanes>(value),
            add(cast<numbers>(position) & cast<numbers>(counts_ties - 1), cast<numbers>(2 - counts_ties))};
  }
  STREW_DETAIL_INLINE state append(const state& a, const state& later) const {
    const numbers ties = detail::blend(beats<Largest>(a.value, later.value), cast<numbers>(0),
                                       later.position & cast<numbers>(-counts_ties));
    return state{a.value, add(a.position, ties)}.or_if(
        either(beats<Largest>(later.value, a.value), a.position == cast<numbers>(0)), later);
  }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    const auto b_is_first = b.position < a.position;
    return append(a.or_if(b_is_first, b), b.or_if(b_is_first, a));
  }
  STREW_DETAIL_INLINE auto finish(const state& best, int64_t /*count*/) const {
    return detail::tuple_of(best.value, subtract(best.position, cast<numbers>(2 - 2 * counts_ties)));
  }

  template <class Other>
  STREW_DETAIL_INLINE winners_of<T, Largest, Other> across(Other /*lanes*/) const {
    return {{}, counts_ties};
  }
};

/// The position of the first or last item; -1 for out's old value.
template <class T, bool Last, class Lanes = one_lane<>>
struct end_position_of : end_item_of<T, Last, Lanes> {
  static constexpr bool keeps_single_item = false;
  using typename end_item_of<T, Last, Lanes>::state;

  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& /*value*/, const Position& position) const {
    return end_item_of<T, Last, Lanes>::lift(T{}, position);
  }
  STREW_DETAIL_INLINE auto finish(const state& picked, int64_t /*count*/) const { return picked.position; }

  template <class Other>
  STREW_DETAIL_INLINE end_position_of<T, Last, Other> across(Other /*lanes*/) const {
    return {};
  }
};

/// The mean, and the derivative of the variance, or of its root, over an item's deviation.
template <class T, bool TakesRoot, class Lanes = one_lane<>>
struct deviation_slope_of : variance_of<T, TakesRoot, Lanes> {
  using base = variance_of<T, TakesRoot, Lanes>;
  using typename base::state;
  using typename base::values;

  STREW_DETAIL_INLINE tuple<values, values> finish(const state& all, int64_t count) const {
    const values zero = cast<values>(0);
    const values one = cast<values>(1);
    const T freedom = this->freedom(count);
    const values divisor =
        TakesRoot ? multiply(base::finish(all, count), cast<values>(freedom)) : cast<values>(freedom / 2);
    return detail::tuple_of(add(all.mean, all.residue),
                            choose(divisor == zero, zero, one / choose(divisor == zero, one, divisor)));
  }

  template <class Other>
  STREW_DETAIL_INLINE deviation_slope_of<T, TakesRoot, Other> across(Other lanes) const {
    return {base::across(lanes)};
  }
};

}  // namespace strew::detail
