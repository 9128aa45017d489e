// mean and sqrt_n: sums that are scaled by the count.
#pragma once

#include "../core/math.hpp"
#include "arithmetic.hpp"
#include "exact_types.hpp"

namespace strew {
namespace detail {

template <class T, bool ByRoot, class Lanes = one_lane<>>
struct scaled_sum_of : sum_of<T, Lanes> {
  static constexpr bool needs_count = true;
  static constexpr bool state_is_result = false;
  using state = typename Lanes::template of<T>;

  STREW_DETAIL_INLINE state finish(const state& total, int64_t count) const {
    const auto divisor = static_cast<real_t<T>>(greatest<int64_t>(count, 1));
    if constexpr (ByRoot) {
      return divide(total, math::sqrt(divisor));
    } else {
      return divide(total, divisor);
    }
  }

  template <class Other>
  STREW_DETAIL_INLINE scaled_sum_of<T, ByRoot, Other> across(Other /*lanes*/) const {
    return {};
  }
};

/// The mean of integers of type T, rounded down, from a total that cannot overflow.
template <class T>
struct integer_mean_of : reducer_traits {
  static constexpr bool is_exact = true;
  static constexpr bool keeps_single_item = true;
  using state = std::conditional_t<(sizeof(T) < 4), int64_t, wide_integer>;

  STREW_DETAIL_INLINE state identity() const { return {}; }
  template <class Value>
  STREW_DETAIL_INLINE state lift(const Value& value, int64_t /*position*/) const {
    return cast<state>(value);
  }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const { return add(a, b); }
  STREW_DETAIL_INLINE T finish(const state& total, int64_t count) const {
    return cast<T>(floor_divide(total, greatest<int64_t>(count, 1)));
  }
};

template <class Named, bool ByRoot, class Item, class Out>
auto bind_scaled_sum() {
  if constexpr (check_numbers<Item, Out>()) {
    using type = named_or_t<Named, wider_t<Item, Out>>;
    if constexpr (!std::is_integral_v<type>) {
      return scaled_sum_of<type, ByRoot>{};
    } else if constexpr (ByRoot || !std::is_integral_v<Out>) {
      return scaled_sum_of<double, ByRoot>{};
    } else {  // Ignore a named type, which could only lose bits. Floating items are truncated first.
      using item = std::conditional_t<std::is_integral_v<Item>, Item, int64_t>;
      return integer_mean_of<exact_common_t<item, Out>>{};
    }
  } else {
    return refused{};
  }
}

}  // namespace detail

/// The sum over the count; 0 for an empty group. Integers into an integer out round down, and never overflow.
template <class T = void>
struct mean {
  template <class Item, class Out>
  auto bind() const {
    return detail::bind_scaled_sum<T, false, Item, Out>();
  }
};

/// The sum over the square root of the count; 0 for an empty group.
template <class T = void>
struct sqrt_n {
  template <class Item, class Out>
  auto bind() const {
    return detail::bind_scaled_sum<T, true, Item, Out>();
  }
};

}  // namespace strew
