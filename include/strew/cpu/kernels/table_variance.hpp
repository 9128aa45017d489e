// Forms of variance and stddev for narrow unsorted rows, where the general one would be most of an item's time.
//
// Both keep their states in double, so long groups need no cuts, and both go by the count that is in the state.
#pragma once

#include "../../core/blend.hpp"
#include "../../reducers/variance.hpp"
#include "../base/tuning.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class T>
struct plain_moments {
  static constexpr size_t parts = 3;
  T count;
  T mean;
  T squares;
};

/// For floats. A double has the range for their squares and the digits for their mean, so it needs no unit or residue.
template <bool TakesRoot, class Lanes = one_lane<>>
struct variance_in_double : reducer_traits {
  static constexpr bool needs_count = false;
  static constexpr bool is_costly = true;

  using values = typename Lanes::template of<double>;
  using floats = typename Lanes::template of<float>;
  using state = plain_moments<values>;

  double correction;

  STREW_DETAIL_INLINE explicit variance_in_double(const variance_of<float, TakesRoot>& given)
      : correction(given.correction) {}

  STREW_DETAIL_INLINE state identity() const { return {cast<values>(0), cast<values>(0), cast<values>(0)}; }

  template <class Value, class Position>
  STREW_DETAIL_INLINE state lift(const Value& value, const Position& /*position*/) const {
    return {cast<values>(1), cast<values>(cast<floats>(value)), cast<values>(-0.0)};  // Adding -0 takes no instruction.
  }

  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    const values count = add(a.count, b.count);
    const values share = b.count / detail::at_least(count, cast<values>(detail::opaque(1.0)));
    const values apart = detail::settled(subtract(b.mean, a.mean));
    return {count, multiply_add(apart, share, a.mean),
            multiply_add(multiply(apart, apart), multiply(a.count, share), add(a.squares, b.squares))};
  }

  STREW_DETAIL_INLINE floats finish(const state& all, int64_t /*count*/) const {
    // With no branch, since groups that are too small come at random.
    const values zero = cast<values>(0);
    const values freedom = subtract(all.count, cast<values>(correction));
    const auto is_free = both(zero < freedom, zero < all.count);
    const values squares = multiply_add(all.mean, zero, all.squares);  // NaN if an item was infinite
    const values variance = detail::blend(is_free, squares, zero) / detail::blend(is_free, freedom, cast<values>(1));
    return cast<floats>(TakesRoot ? Lanes::square_root(variance) : variance);
  }

  template <class Other>
  STREW_DETAIL_INLINE variance_in_double<TakesRoot, Other> across(Other /*lanes*/) const {
    return variance_in_double<TakesRoot, Other>({{}, correction});
  }
};

/// For one column of doubles: sums about a shift, which take no division. The shift is the first item, and moves to the
/// mean whenever the count has doubled, so few digits cancel. That, and extreme items, are left to the general form.
template <bool TakesRoot>
class shifted_variance : public reducer_traits {
 public:
  static constexpr bool needs_count = false;
  static constexpr bool is_costly = true;

  struct state {
    static constexpr size_t parts = 5;
    int64_t count;
    double shift;    // Like the sums, of the halved items
    double sum;      // Of their distances from the shift
    double squares;  // Of the same distances, unless there is a unit
    double unit;     // Only for extreme items, and else 0. The squares are then as in `moments`.
  };

  STREW_DETAIL_INLINE explicit shifted_variance(const variance_of<double, TakesRoot>& given) : general_(given) {}

  STREW_DETAIL_INLINE static state identity() { return {}; }

  template <class Value>
  STREW_DETAIL_INLINE state lift(const Value& value, int64_t position) const {
    const moments<double> item = general_.lift(value, position);
    if constexpr (std::is_floating_point_v<Value>) {
      return {1, item.mean, -0.0, -0.0, 0};
    } else {
      return {1, item.mean, item.residue, item.residue * item.residue, 0};
    }
  }

  STREW_DETAIL_INLINE state combine(const state& a, const state& b) const {
    const int64_t count = a.count + b.count;
    const bool keeps_shift = (a.count ^ count) <= (a.count | (tuning::first_shift_items - 1));
    const bool has_unit = (bit_cast<uint64_t>(a.unit) | bit_cast<uint64_t>(b.unit)) != 0;
    if (!STREW_DETAIL_LIKELY(keeps_shift && !has_unit && is_ordinary(b.shift))) return combine_in_general(a, b);
    const double shift = detail::blend(a.count == 0, b.shift, a.shift);
    const double apart = detail::settled(b.shift - shift);
    const double moved = b.sum + static_cast<double>(b.count) * apart;
    return {count, shift, a.sum + moved, a.squares + (b.squares + apart * (b.sum + moved)), 0};
  }

  STREW_DETAIL_INLINE double finish(const state& all, int64_t /*count*/) const {
    return general_.finish(moments_of(all), all.count);
  }

 private:
  /// Whether x is 0, or so far from both ends of the range that no square of a distance can leave it.
  STREW_DETAIL_INLINE static bool is_ordinary(double x) {
    constexpr uint64_t orders = 400;
    const uint64_t size = bit_cast<uint64_t>(x) << 1;
    const uint64_t exponent = size >> (float_format<double>::fraction_bits + 1);
    return either(exponent - (float_format<double>::bias - orders) <= 2 * orders, size == 0);
  }

  STREW_DETAIL_INLINE static moments<double> moments_of(const state& s) {
    const auto count = static_cast<double>(s.count);
    const double offset = s.sum / detail::at_least(count, detail::opaque(1.0));
    if (!STREW_DETAIL_LIKELY(s.unit == 0)) return {count, s.shift, offset, s.squares, s.unit};
    const double mean = detail::settled(s.shift + offset);
    const double squares = detail::at_least(s.squares - s.sum * offset, detail::opaque(0.0));
    const double unit = detail::at_least(detail::unit_of(mean), detail::blend(squares > 0, 1.0, 0.0));
    return {count, mean, detail::settled(s.shift - mean) + offset,
            detail::times_square(squares, detail::inverse_of(unit)), unit};
  }

  STREW_DETAIL_INLINE state combine_in_general(const state& a, const state& b) const {
    const moments<double> all = general_.combine(moments_of(a), moments_of(b));
    const double sum = all.residue * all.count;
    if (!is_ordinary(all.unit)) return {a.count + b.count, all.mean, sum, all.squares, all.unit};
    return {a.count + b.count, all.mean, sum, detail::times_square(all.squares, all.unit) + sum * all.residue, 0};
  }

  variance_of<double, TakesRoot> general_;
};

/// The forms of a reducer for one column, and for up to half a vector.
template <class Reducer>
struct own_forms {
  using column = Reducer;
  using narrow = Reducer;
};

/// Those that it takes for unsorted groups.
template <class Reducer>
struct table_forms : own_forms<Reducer> {};

template <bool TakesRoot>
struct table_forms<variance_of<float, TakesRoot>> {
  using column = variance_in_double<TakesRoot>;
  using narrow = variance_in_double<TakesRoot>;
};

template <bool TakesRoot>
struct table_forms<variance_of<double, TakesRoot>> {
  using column = shifted_variance<TakesRoot>;
  using narrow = variance_of<double, TakesRoot>;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
