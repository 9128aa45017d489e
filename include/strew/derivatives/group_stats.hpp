// The reducers that find what a gradient needs to know of each group, and the forward result does not tell.
//
// They write every group. Under include_self(), those that need out's old value find it in their first output.
#pragma once

#include "../core/math.hpp"
#include "../reducers/arithmetic.hpp"
#include "../reducers/extremum.hpp"
#include "../reducers/first_last.hpp"
#include "../reducers/logsumexp.hpp"
#include "../reducers/variance.hpp"

namespace strew::detail {

/// Finds one over a group's count or its root, or 0 for an empty group. The state goes unused.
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
    return cast<state>(static_cast<T>(count > 0 ? 1 : 0) / (ByRoot ? math::sqrt(items) : items));
  }

  template <class Other>
  STREW_DETAIL_INLINE count_scale_of<T, ByRoot, Other> across(Other /*lanes*/) const {
    return {};
  }
};

/// A product from which any one factor can be divided out: zeros and infinities are counted instead of multiplied. NaN
/// counts as one of each. It matters only whether a count is 0, 1 or more, so the counts may round.
template <class V, class Steps>
struct factors {
  static constexpr size_t parts = 3;

  extended<V, Steps> regular;  // The product of the others, with the signs of the infinite ones
  V zeros;
  V infinities;

  STREW_DETAIL_INLINE static factors of(const V& item) {
    const V zero = cast<V>(0);
    const V one = cast<V>(1);
    const auto is_nonzero = zero < detail::magnitude(item);
    const auto is_finite = detail::magnitude(item) <= cast<V>(+largest_finite<lane_t<V>>);
    const V regular = choose(both(is_nonzero, is_finite), item, choose(item < zero, cast<V>(-1), one));
    return {detail::extend(regular, cast<Steps>(0)), choose(is_nonzero, zero, one), choose(is_finite, zero, one)};
  }
};

template <class T, class Lanes = one_lane<>>
struct factors_of : reducer_traits {
  static constexpr bool needs_count = false;
  static constexpr bool is_costly = true;
  using accumulator = T;
  using product = floating_product_of<T, Lanes>;
  using values = typename product::values;
  using state = factors<values, typename product::steps>;

  STREW_DETAIL_INLINE state identity() const { return {product{}.identity(), cast<values>(0), cast<values>(0)}; }
  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& /*position*/) const {
    return state::of(cast<values>(value));
  }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    return {product{}.combine(a.regular, b.regular), add(a.zeros, b.zeros), add(a.infinities, b.infinities)};
  }
  STREW_DETAIL_INLINE auto finish(const state& all, int64_t /*count*/) const {
    return detail::tuple_of(all.regular.fraction, cast<values>(all.regular.steps), all.zeros, all.infinities);
  }

  template <class Other>
  STREW_DETAIL_INLINE factors_of<T, Other> across(Other /*lanes*/) const {
    return {};
  }
};

/// Finds a group's extremum, and either the first position that has it or the number of items that tie. That is a
/// choice at run time, so that a call compiles one reduction for both. A state holds positions plus 2, so that 0 means
/// no items, although out's old value has the position -1.
template <class T, bool Largest, class Lanes = one_lane<>>
struct winners_of : arg_reducer_base<T, Lanes> {
  static constexpr bool keeps_single_item = false;
  using typename arg_reducer_base<T, Lanes>::state;
  using typename arg_reducer_base<T, Lanes>::value_lanes;
  static constexpr bool is_costly = true;
  using numbers = typename arg_reducer_base<T, Lanes>::position_lanes;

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

/// Finds the position of a group's first or last item, which is -1 for out's old value.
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

/// Finds a group's largest item, and one over the sum of the exponentials relative to it.
///
/// Where out's old value is not known, the forward result stands in for it. That already holds all exponentials, so it
/// adds none, and the sum relative to it is 1, or more if it was rounded down.
template <class T, class Lanes = one_lane<>>
struct share_scale_of : logsumexp_of<T, Lanes> {
  static constexpr bool keeps_single_item = false;
  using typename logsumexp_of<T, Lanes>::state;
  using typename logsumexp_of<T, Lanes>::values;

  bool knows_old;

  template <class Old>
  STREW_DETAIL_INLINE state resume(const Old& old) const {
    return {cast<values>(old), cast<values>(knows_old ? 1 : 0)};
  }
  STREW_DETAIL_INLINE tuple<values, values> finish(const state& all, int64_t /*count*/) const {
    return detail::tuple_of(all.largest, cast<values>(1) / detail::at_least(all.total, cast<values>(1)));
  }

  template <class Other>
  STREW_DETAIL_INLINE share_scale_of<T, Other> across(Other /*lanes*/) const {
    return {{}, knows_old};
  }
};

/// Finds the mean and the residue of a group's halved items, and the slope: the derivative of the result, divided by a
/// halved item's deviation. For stddev the slope could leave the range, so it comes as two factors.
template <class T, bool TakesRoot, class Lanes = one_lane<>>
struct deviation_slope_of : variance_of<T, TakesRoot, Lanes> {
  using base = variance_of<T, TakesRoot, Lanes>;
  using typename base::state;
  using typename base::values;

  STREW_DETAIL_INLINE auto finish(const state& all, int64_t count) const {
    const values zero = cast<values>(0);
    const values one = cast<values>(1);
    const T freedom = this->freedom(count);
    const values result = this->in_unit(all, count);
    const values divisor = TakesRoot ? multiply(result, cast<values>(freedom / 2)) : cast<values>(freedom / 4);
    const values slope = choose(divisor == zero, zero, one / choose(divisor == zero, one, divisor));
    // Round the residue to the precision of the spread. Its lower digits are noise, and an item at the mean must get 0.
    const values spread = multiply(TakesRoot ? result : Lanes::square_root(result), cast<values>(0.5));
    const values rounder = detail::unit_of(multiply(spread, all.unit));
    const values residue = subtract(detail::settled(add(all.residue, rounder)), rounder);
    if constexpr (TakesRoot) {
      return detail::tuple_of(all.mean, residue, slope, detail::inverse_of(all.unit));
    } else {
      return detail::tuple_of(all.mean, residue, slope);
    }
  }

  template <class Other>
  STREW_DETAIL_INLINE deviation_slope_of<T, TakesRoot, Other> across(Other lanes) const {
    return {base::across(lanes)};
  }
};

}  // namespace strew::detail
