// weighted_mean and weighted_sqrt_n: sums of weighted items that are scaled by the weights, as in TensorFlow.
#pragma once

#include "../core/math.hpp"
#include "../core/weighted_value.hpp"
#include "mean.hpp"
#include "unit.hpp"

namespace strew {
namespace detail {

template <class T>
struct weighted_total {
  static constexpr size_t parts = 3;

  T products;
  T weights;  // Or their squares
  T unit;     // Of the weights in both sums, and that of the largest. It cancels in the result.
};

template <class T, bool ByRoot, class Lanes = one_lane<>>
struct weighted_mean_of : reducer_traits {
  static constexpr bool needs_count = false;
  static constexpr bool keeps_single_item = true;
  static constexpr bool is_costly = true;
  using accumulator = T;
  using values = typename Lanes::template of<T>;
  using state = weighted_total<values>;

  STREW_DETAIL_INLINE state identity() const { return {cast<values>(0), cast<values>(0), cast<values>(0)}; }

  /// The state of one item. Out's old value has the weight 1.
  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& item, const Position& /*position*/) const {
    if constexpr (is_weighted_value<Value>) {
      const values unit = detail::unit_of(cast<values>(item.weight));
      const values weight = detail::settled(multiply(cast<values>(item.weight), detail::inverse_of(unit)));
      return {multiply(cast<values>(item.value), weight), ByRoot ? multiply(weight, weight) : weight, unit};
    } else {
      return {cast<values>(item), cast<values>(1), cast<values>(1)};
    }
  }

  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    const values unit = detail::at_least(a.unit, b.unit);
    const values to_a = detail::settled(multiply(a.unit, detail::inverse_of(unit)));
    const values to_b = detail::settled(multiply(b.unit, detail::inverse_of(unit)));
    return {multiply_add(a.products, to_a, multiply(b.products, to_b)),
            ByRoot ? add(detail::times_square(a.weights, to_a), detail::times_square(b.weights, to_b))
                   : multiply_add(a.weights, to_a, multiply(b.weights, to_b)),
            unit};
  }

  /// Takes the weights and the unit from another column's state, so that all columns share the work on those.
  STREW_DETAIL_INLINE state share_with(const state& own, const state& other) const {
    return {own.products, other.weights, other.unit};
  }

  STREW_DETAIL_INLINE values finish(const state& total, int64_t /*count*/) const {
    const T weights = Lanes::first(total.weights);  // All lanes hold the same.
    return weights == 0 ? cast<values>(0) : divide(total.products, ByRoot ? math::sqrt(weights) : weights);
  }

  template <class Other>
  STREW_DETAIL_INLINE weighted_mean_of<T, ByRoot, Other> across(Other /*lanes*/) const {
    return {};
  }
};

template <class Named, bool ByRoot>
struct scaled_by_weights {
  template <class Item, class Out>
  auto bind() const {
    if constexpr (is_weighted_value<Item>) {
      using product = unweighted_t<Item>;
      static_assert(is_real<product> && is_real<Out>, "strew: weighted_mean and weighted_sqrt_n need real numbers.");
      if constexpr (is_real<product> && is_real<Out>) {
        return weighted_mean_of<floating_accumulator_t<Named, product, Out>, ByRoot>{};
      } else {
        return refused{};
      }
    } else {
      return bind_scaled_sum<Named, ByRoot, Item, Out>();
    }
  }
};

}  // namespace detail

/// For weighted(items, w): the sum of w * x over the sum of w, or 0 where that is 0. For other items, it is mean.
template <class T = void>
struct weighted_mean : detail::scaled_by_weights<T, false> {};

/// Likewise over the square root of the sum of w * w. For other items, it is sqrt_n.
template <class T = void>
struct weighted_sqrt_n : detail::scaled_by_weights<T, true> {};

namespace detail {

template <class T>
inline constexpr bool wants_weights<weighted_mean<T>> = true;
template <class T>
inline constexpr bool wants_weights<weighted_sqrt_n<T>> = true;

}  // namespace detail
}  // namespace strew
