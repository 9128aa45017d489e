// sum, prod and count.
#pragma once

#include "contract.hpp"
#include "floating_product.hpp"

namespace strew {
namespace detail {

template <class T, class Lanes = one_lane<>>
struct sum_of : reducer_traits {
  static constexpr bool needs_count = false;
  static constexpr bool is_exact = std::is_integral_v<T>;
  static constexpr bool keeps_single_item = true;
  static constexpr bool state_is_result = true;
  static constexpr unsigned wrapping_outputs = 1;
  using accumulator = T;
  using state = typename Lanes::template of<T>;

  STREW_DETAIL_INLINE state identity() const { return cast<state>(0); }
  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& /*position*/) const {
    return cast<state>(value);
  }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const { return add(a, b); }
  STREW_DETAIL_INLINE state finish(const state& total, int64_t /*count*/) const { return total; }

  template <class Other>
  STREW_DETAIL_INLINE sum_of<T, Other> across(Other /*lanes*/) const {
    return {};
  }
};

template <class T, class Lanes = one_lane<>>
struct integer_product_of : sum_of<T, Lanes> {
  using state = typename Lanes::template of<T>;

  STREW_DETAIL_INLINE state identity() const { return cast<state>(1); }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const { return multiply(a, b); }

  template <class Other>
  STREW_DETAIL_INLINE integer_product_of<T, Other> across(Other /*lanes*/) const {
    return {};
  }
};

template <class T, class Lanes>
using product_of =
    std::conditional_t<std::is_integral_v<T>, integer_product_of<T, Lanes>, floating_product_of<T, Lanes>>;

/// Counts items, as a sum of ones. Under include_self(), the count starts from out's old value.
template <class T, class Lanes = one_lane<>>
struct count_of : sum_of<T, Lanes> {
  static constexpr bool uses_values = false;
  static constexpr unsigned count_outputs = 1;
  static constexpr unsigned wrapping_outputs = 0;
  using state = typename Lanes::template of<T>;

  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& /*value*/, const Position& /*position*/) const {
    return cast<state>(1);
  }
  template <class Old>
  STREW_DETAIL_INLINE state resume(const Old& old) const {
    return cast<state>(old);
  }

  template <class Other>
  STREW_DETAIL_INLINE count_of<T, Other> across(Other /*lanes*/) const {
    return {};
  }
};

template <template <class, class> class Bound, class Named, class Item, class Out>
auto bind_arithmetic() {
  if constexpr (check_numbers<Item, Out>()) {
    return Bound<named_or_t<Named, wider_t<Item, Out>>, one_lane<>>{};
  } else {
    return refused{};
  }
}

}  // namespace detail

/// The sum; 0 for an empty group. It accumulates in T if that is named, else in the wider of the items' and out's
/// types, and in at least float for half types. Integers wrap, and bool into bool is "or".
template <class T = void>
struct sum {
  template <class Item, class Out>
  auto bind() const {
    return detail::bind_arithmetic<detail::sum_of, T, Item, Out>();
  }
};

/// The product; 1 for an empty group. It accumulates as sum does, but floating-point numbers overflow or underflow
/// only if the whole product does.
template <class T = void>
struct prod {
  template <class Item, class Out>
  auto bind() const {
    return detail::bind_arithmetic<detail::product_of, T, Item, Out>();
  }
};

/// The number of items, whose values are not read. Of their columns, out may have all, one or none. It counts in 64
/// bits, whatever T is.
template <class T = void>
struct count {
  template <class Item, class Out>
  auto bind() const {
    using integer = std::conditional_t<std::is_unsigned_v<Out> && sizeof(Out) == 8, std::uint64_t, std::int64_t>;
    return detail::count_of<std::conditional_t<std::is_integral_v<Out>, integer, double>>{};
  }
};

}  // namespace strew
