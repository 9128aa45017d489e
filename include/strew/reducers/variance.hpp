// variance and stddev, in one pass: Welford's update, and Chan's for joining two states.
#pragma once

#include "contract.hpp"

namespace strew {
namespace detail {

template <class T>
struct moments {
  static constexpr size_t parts = 4;

  T count;
  T mean;
  T residue;  // What rounding took from the mean. Without it, a large mean stops following small deviations.
  T squares;  // Of the deviations
};

template <class T, bool TakesRoot, class Lanes = one_lane<>>
struct variance_of : reducer_traits {
  static constexpr bool is_costly = true;
  using accumulator = T;
  using values = typename Lanes::template of<T>;
  using state = moments<values>;

  double correction;

  STREW_DETAIL_INLINE state identity() const {
    return {cast<values>(0), cast<values>(0), cast<values>(0), cast<values>(0)};
  }

  /// Adding 0 rounds a lazy item, whose product would else be fused into its distance from an equal one. Adding -0 to
  /// the squares compiles to nothing.
  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& /*position*/) const {
    return {cast<values>(1), add(cast<values>(value), cast<values>(0)), cast<values>(0), cast<values>(-0.0)};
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
    const values distance = subtract(apart, behind);
    const values weighted = multiply(distance, multiply(a.count, share));
    return {count, mean, add(subtract(a.residue, multiply(behind, share)), lost),
            multiply_add(weighted, distance, add(a.squares, b.squares))};
  }

  /// Columns then share the division above.
  STREW_DETAIL_INLINE state share_with(const state& own, const state& other) const {
    return {other.count, own.mean, own.residue, own.squares};
  }

  /// The count less the correction, or 0 where the result is 0.
  STREW_DETAIL_INLINE T freedom(int64_t count) const {
    return static_cast<T>(count > 0 ? greatest(static_cast<double>(count) - correction, 0.0) : 0);
  }

  STREW_DETAIL_INLINE values finish(const state& all, int64_t count) const {
    if (freedom(count) == 0) return cast<values>(0);
    // An infinite item leaves NaN in the residue, but in the squares only if it does not come last.
    const values variance = divide(multiply_add(all.residue, cast<values>(0), all.squares), freedom(count));
    return TakesRoot ? Lanes::square_root(variance) : variance;
  }

  template <class Other>
  STREW_DETAIL_INLINE variance_of<T, TakesRoot, Other> across(Other /*lanes*/) const {
    return {{}, correction};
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
/// variance{} is the sample's, and variance{0} the population's. Integers count as doubles.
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
