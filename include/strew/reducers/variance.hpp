// variance and stddev, in one pass: Welford's update, and Chan's for joining two states.
#pragma once

#include "contract.hpp"
#include "unit.hpp"

namespace strew {
namespace detail {

/// Half of an item, since the distance between two whole ones may overflow. Adding 0 keeps the product from being fused
/// into that distance, where it would not be rounded as an equal item was.
template <class V>
STREW_DETAIL_INLINE V halved(const V& item) {
  return detail::settled(multiply_add(item, cast<V>(0.5), cast<V>(0)));
}

/// What a 64-bit integer loses when it is rounded to a double and halved; 0 for other items. Timestamps in nanoseconds
/// may differ only there.
template <class V, class Item>
STREW_DETAIL_INLINE V residue_of_halved([[maybe_unused]] const Item& item) {
  if constexpr (std::is_same_v<lane_t<V>, double> && is_integer<lane_t<Item>> && sizeof(lane_t<Item>) == 8) {
    const Item low = item & cast<Item>(0xffff);  // A double holds these bits, and also the others.
    const V rounded_low = detail::settled(subtract(cast<V>(item), cast<V>(subtract(item, low))));
    return detail::halved(subtract(cast<V>(low), rounded_low));
  } else {
    return cast<V>(0);
  }
}

/// The count, mean and spread of the halved items.
template <class T>
struct moments {
  static constexpr size_t parts = 5;

  T count;
  T mean;
  T residue;  // What rounding took from the mean. Without it, a large mean stops following small deviations.
  T squares;  // Of the deviations, measured in the unit
  T unit;     // That of the largest item. No deviation is much larger, nor so much smaller that its square underflows.
};

template <class T, bool TakesRoot, class Lanes = one_lane<>>
struct variance_of : reducer_traits {
  static constexpr bool is_costly = true;
  using accumulator = T;
  using values = typename Lanes::template of<T>;
  using state = moments<values>;

  double correction;

  STREW_DETAIL_INLINE state identity() const {
    const values zero = cast<values>(0);
    return {zero, zero, zero, zero, zero};
  }

  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& /*position*/) const {
    const values item = detail::halved(cast<values>(value));
    return {cast<values>(1), item, detail::residue_of_halved<values>(value), cast<values>(0), detail::unit_of(item)};
  }

  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    const values count = add(a.count, b.count);
    constexpr T tiny = smallest_normal<T>;  // Keeps 0 / 0 away without a branch, and is lost in any other count
    values share = b.count / add(count, cast<values>(+tiny));
    // -ffast-math approximates the division, but the first item must become the mean exactly.
    if constexpr (is_finite_math) share = choose(a.count == cast<values>(0), cast<values>(1), share);
    const values apart = detail::settled(subtract(b.mean, a.mean));
    const values behind = subtract(a.residue, b.residue);
    const values mean = detail::settled(multiply_add(apart, share, a.mean));
    const values lost = multiply_add(apart, share, detail::settled(subtract(a.mean, mean)));

    const values unit = detail::at_least(a.unit, b.unit);
    const values inverse = detail::inverse_of(unit);
    const values distance = detail::settled(multiply(subtract(apart, behind), inverse));
    const values own = squares_in(a, inverse);
    // The choice changes no result, but lets the compiler leave out the sum where b is one item.
    const values within = choose(b.squares == cast<values>(0), own, add(own, squares_in(b, inverse)));
    return {count, mean, add(subtract(a.residue, multiply(behind, share)), lost),
            multiply_add(multiply(distance, multiply(a.count, share)), distance, within), unit};
  }

  /// Takes the count from another column's state, so that all columns share the division by it.
  STREW_DETAIL_INLINE state share_with(const state& own, const state& other) const {
    return {other.count, own.mean, own.residue, own.squares, own.unit};
  }

  /// The count less the correction, or 0 where the result is 0.
  STREW_DETAIL_INLINE T freedom(int64_t count) const {
    return static_cast<T>(count > 0 ? greatest(static_cast<double>(count) - correction, 0.0) : 0);
  }

  /// The result for the whole items, measured in the unit.
  STREW_DETAIL_INLINE values in_unit(const state& all, int64_t count) const {
    if (freedom(count) == 0) return cast<values>(0);
    // An infinite item leaves NaN in the residue, but in the squares only if it does not come last.
    const values variance = divide(multiply_add(all.residue, cast<values>(0), all.squares), freedom(count) / 4);
    return detail::settled(TakesRoot ? Lanes::square_root(variance) : variance);
  }

  STREW_DETAIL_INLINE values finish(const state& all, int64_t count) const {
    const values result = in_unit(all, count);
    return TakesRoot ? multiply(result, all.unit) : detail::times_square(result, all.unit);
  }

  template <class Other>
  STREW_DETAIL_INLINE variance_of<T, TakesRoot, Other> across(Other /*lanes*/) const {
    return {{}, correction};
  }

 private:
  /// A state's squares in a unit that is no less than its own, and has this inverse.
  STREW_DETAIL_INLINE static values squares_in(const state& part, const values& inverse) {
    return detail::times_square(part.squares, detail::settled(multiply(part.unit, inverse)));
  }
};

template <class Named, bool TakesRoot>
struct spread {
  double correction;

  template <class Number>
  constexpr explicit spread(Number by) : correction(static_cast<double>(by)) {}

  template <class Item, class Out>
  auto bind() const {
    if constexpr (check_real_numbers<Item, Out>()) {
      return variance_of<floating_accumulator_t<Named, Item, Out>, TakesRoot>{{}, correction};
    } else {
      return refused{};
    }
  }
};

template <class T>
using if_arithmetic = std::enable_if_t<std::is_arithmetic_v<T>, int>;

}  // namespace detail

/// The sum of the squared deviations from the mean, over the count less `correction`; 0 unless that is positive.
/// variance{} is the sample's, and variance{0} the population's. Integers accumulate in double.
template <class T = void>
struct variance : detail::spread<T, false> {
  template <class Number = int, detail::if_arithmetic<Number> = 0>
  constexpr variance(Number by = 1) : detail::spread<T, false>(by) {}  // NOLINT(google-explicit-constructor)
};

/// Its square root.
template <class T = void>
struct stddev : detail::spread<T, true> {
  template <class Number = int, detail::if_arithmetic<Number> = 0>
  constexpr stddev(Number by = 1) : detail::spread<T, true>(by) {}  // NOLINT(google-explicit-constructor)
};

}  // namespace strew
