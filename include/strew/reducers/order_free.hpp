// The reducers that stand in for sum, mean and sqrt_n under order_free().
#pragma once

#include "../core/binned_sum.hpp"
#include "mean.hpp"

namespace strew::detail {

/// One that `Scales` is a mean or sqrt_n. Those two share their kernels.
template <bool Scales, class Lanes = one_lane<>>
struct order_free_sum_of : reducer_traits {
  static constexpr bool needs_count = Scales;
  static constexpr bool is_exact = true;
  static constexpr bool keeps_single_item = true;
  static constexpr bool is_costly = true;
  using accumulator = float;
  using values = typename Lanes::template of<float>;
  using state = binned_sum<Lanes>;
  static constexpr int64_t most_items = state::most_terms - 1;  // The old value may be one more.

  bool by_root;

  STREW_DETAIL_INLINE state identity() const { return state::zero(); }
  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& /*position*/) const {
    return state::of(cast<values>(value));
  }
  template <class Value>
  STREW_DETAIL_INLINE void absorb(state& so_far, const Value& value) const {
    so_far.absorb(cast<values>(value));
  }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const { return a.plus(b); }

  STREW_DETAIL_INLINE values finish(const state& total, int64_t count) const {
    const auto terms = static_cast<double>(greatest<int64_t>(count, 1));
    return total.times(Scales ? 1 / (by_root ? math::sqrt(terms) : terms) : 1);
  }

  template <class Other>
  STREW_DETAIL_INLINE order_free_sum_of<Scales, Other> across(Other /*lanes*/) const {
    return {{}, by_root};
  }
};

template <bool Scales, class Named>
struct order_free_sum {
  bool by_root;

  template <class Item, class Out>
  auto bind() const {
    constexpr bool fits = std::is_same_v<compute_t<Item>, float> && std::is_same_v<compute_t<Out>, float> &&
                          std::is_same_v<named_or_t<Named, float>, float>;
    static_assert(fits,
                  "strew: order_free() needs items and an out of float, half or bfloat16, and no other accumulator. "
                  "Sums of integers depend on no order without it.");
    if constexpr (fits) {
      return order_free_sum_of<Scales>{{}, by_root};
    } else {
      return refused{};
    }
  }
};

template <class Reducer, class Value>
struct unbound_if_empty;  // if_empty.hpp

/// The reducer that takes the place of one that the user gave.
template <class Reducer>
refused without_order(const Reducer& /*reducer*/) {
  static_assert(sizeof(Reducer) == 0, "strew: order_free() needs the reducer sum, mean or sqrt_n, or if_empty of one.");
  return {};
}
template <class T>
order_free_sum<false, T> without_order(const sum<T>& /*reducer*/) {
  return {false};
}
template <class T>
order_free_sum<true, T> without_order(const mean<T>& /*reducer*/) {
  return {false};
}
template <class T>
order_free_sum<true, T> without_order(const sqrt_n<T>& /*reducer*/) {
  return {true};
}
template <class Reducer, class Value>
auto without_order(const unbound_if_empty<Reducer, Value>& given) {
  const auto inner = detail::without_order(given.reducer);
  return unbound_if_empty<plain_t<decltype(inner)>, Value>{inner, given.fallback};
}

}  // namespace strew::detail
