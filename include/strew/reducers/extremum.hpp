// min, max, argmin and argmax. NaN beats every number, and among ties (+0 and -0 are one) the first wins.
#pragma once

#include "arg_reducer_base.hpp"
#include "contract.hpp"
#include "exact_types.hpp"

namespace strew {
namespace detail {

/// Whether `challenger` displaces `holder`.
template <bool Largest, class T>
STREW_DETAIL_INLINE auto beats(const T& challenger, const T& holder) {
  // NOLINTNEXTLINE(misc-redundant-expression): false for NaN
  const auto holder_is_number = holder == holder;
  if constexpr (Largest) {
    return both(!(challenger <= holder), holder_is_number);
  } else {
    return both(!(holder <= challenger), holder_is_number);
  }
}

/// Selects a value with a branch. It is for conditions that seldom hold, which a CPU predicts well.
template <class Condition, class T>
STREW_DETAIL_INLINE T choose_rarely(const Condition& condition, const T& if_true, const T& if_false) {
  if constexpr (std::is_same_v<Condition, bool>) {
    if (STREW_DETAIL_LIKELY(!condition)) return if_false;
    STREW_DETAIL_KEEP_BRANCH();
    return if_true;
  } else {
    return choose(condition, if_true, if_false);
  }
}

template <class T, bool Largest, class Lanes = one_lane<>>
struct extremum_of : reducer_traits {
  static constexpr bool is_exact = true;
  static constexpr bool favours_left = std::is_floating_point_v<T>;
  static constexpr bool keeps_single_item = true;
  static constexpr bool state_is_result = true;
  using accumulator = T;
  using state = typename Lanes::template of<T>;

  STREW_DETAIL_INLINE state identity() const {
    if constexpr (is_number<T>) {
      constexpr T weakest = Largest ? lowest<T> : highest<T>;
      return cast<state>(T{weakest});
    } else {
      return T::extreme(!Largest);
    }
  }
  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& /*position*/) const {
    return cast<state>(value);
  }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    // A choice by size is one instruction, and keeps a NaN in its first operand.
    if constexpr (Lanes::count > 1) {  // In the other order, compilers would merge the choices, and lose that one.
      const state first = choose(b != b, b, a);  // NOLINT(misc-redundant-expression)
      return choose(Largest ? first < b : b < first, b, first);
    } else {
      return choose_rarely(b != b, b, choose(Largest ? a < b : b < a, b, a));  // NOLINT(misc-redundant-expression)
    }
  }
  STREW_DETAIL_INLINE state finish(const state& best, int64_t count) const { return count > 0 ? best : state{}; }

  template <class Other>
  STREW_DETAIL_INLINE extremum_of<T, Largest, Other> across(Other /*lanes*/) const {
    return {};
  }
};

template <class T, bool Largest, class Lanes = one_lane<>>
struct arg_extremum_of : arg_reducer_base<T, Lanes> {
  static constexpr unsigned position_outputs = 0b10;
  using typename arg_reducer_base<T, Lanes>::state;
  using typename arg_reducer_base<T, Lanes>::value_lanes;

  STREW_DETAIL_INLINE state identity() const {
    return {extremum_of<T, Largest, Lanes>{}.identity(), this->after_all()};
  }
  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    const auto wins_tie = both(b.position < a.position, !beats<Largest>(a.value, b.value));
    return a.or_if(either(beats<Largest>(b.value, a.value), wins_tie), b);
  }
  STREW_DETAIL_INLINE state append(const state& a, const state& later) const {
#if !defined(__CUDA_ARCH__)
    if constexpr (std::is_arithmetic_v<value_lanes>) {
      // One comparison decides, unless the later value is NaN, or both are those of an empty state.
      const T best = choose(Largest ? later.value < a.value : a.value < later.value, a.value, later.value);
      if (STREW_DETAIL_LIKELY(Largest ? lowest<T> < best : best < highest<T>)) {
        const bool wins = Largest ? a.value < later.value : later.value < a.value;
        return {choose(wins, later.value, a.value), detail::blend(wins, later.position, a.position)};
      }
    }
#endif
    return a.or_if(either(beats<Largest>(later.value, a.value), a.position == this->after_all()), later);
  }
  STREW_DETAIL_INLINE auto outranks(const state& a, const state& later) const {
    return both(Largest ? later.value <= a.value : a.value <= later.value, a.position != this->after_all());
  }

  STREW_DETAIL_INLINE auto finish(const state& best, int64_t /*count*/) const {
    return detail::tuple_of(choose(best.position == this->after_all(), value_lanes{}, best.value), best.position);
  }

  template <class Other>
  STREW_DETAIL_INLINE arg_extremum_of<T, Largest, Other> across(Other /*lanes*/) const {
    return {};
  }
};

template <template <class, bool, class> class Bound, bool Largest, class Named, bool TellsWhich = false>
struct extremum {
  template <class Item, class Out>
  auto bind() const {
    static_assert(is_real<Item> && is_real<Out>,
                  "strew: min, max, argmin and argmax need real numbers. For other types use strew::monoid or a "
                  "reducer of your own.");
    if constexpr (is_real<Item> && is_real<Out>) {
      using type = picked_t<Named, Item, Out, TellsWhich>;
      return Bound<std::conditional_t<std::is_same_v<type, bool>, uint8_t, type>, Largest, one_lane<>>{};
    } else {
      return refused{};
    }
  }
};

}  // namespace detail

/// The least item; 0 for an empty group.
template <class T = void>
struct min : detail::extremum<detail::extremum_of, false, T> {};

/// The greatest item; 0 for an empty group.
template <class T = void>
struct max : detail::extremum<detail::extremum_of, true, T> {};

/// The least item and its position along the reduced axis, into outputs(values, positions). The position is n, the
/// number of items, for an empty group and where out's old value wins.
template <class T = void>
struct argmin : detail::extremum<detail::arg_extremum_of, false, T, true> {};

/// Likewise the greatest.
template <class T = void>
struct argmax : detail::extremum<detail::arg_extremum_of, true, T, true> {};

}  // namespace strew
