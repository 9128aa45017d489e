// A sum of floats that depends only on which terms it has, and that takes them in one pass.
//
// The bits of all floats fall into bins of 25, whose bounds are fixed. A sum keeps the bin of its largest term's
// leading bit and the two below, and adds up each term's digits in those as integers. A larger term moves that window
// up. No carry passes between bins, so those that fall out leave no trace, as if the window had been there all along.
//
// A term loses less than 2^-50 of the largest one, and nothing if it is within a factor of 2^27 of that. Unlike
// fixed_point, it need not know that term beforehand.
#pragma once

#include "arithmetic.hpp"
#include "rows.hpp"

namespace strew::detail {

/// The total of one bin's digits: high * 2^29 + low - bias. Words of 32 bits fill as many lanes as floats do.
///
/// Digits go into `low` alone. The bias keeps that negative until it has drifted so far that it must carry.
template <class Words>
struct digit_total {
  static constexpr size_t parts = 2;
  static constexpr int low_bits = 29;
  static constexpr int32_t bias = -(1 << 30);

  Words high;
  Words low;

  STREW_DETAIL_INLINE static Words word(int32_t value) { return cast<Words>(value); }
  STREW_DETAIL_INLINE static digit_total zero() { return {word(0), word(bias)}; }

  STREW_DETAIL_INLINE digit_total plus(const digit_total& other) const {
    const Words sum = add(add(low, other.low), word(INT32_MIN));  // Less both biases
    return {add(add(high, other.high), sum >> low_bits), (sum & word((1 << low_bits) - 1)) | word(bias)};
  }

  STREW_DETAIL_INLINE digit_total carried() const { return plus(zero()); }

  template <class Mask>
  STREW_DETAIL_INLINE digit_total where(const Mask& condition, const digit_total& otherwise) const {
    return {choose(condition, high, otherwise.high), choose(condition, low, otherwise.low)};
  }

  /// It is rounded once, and so is the same for all forms of a total.
  template <class Doubles>
  STREW_DETAIL_INLINE Doubles value() const {
    const auto rest = cast<Doubles>(subtract(low, word(bias)));
    return detail::settled(add(multiply(cast<Doubles>(high), cast<Doubles>(1 << low_bits)), rest));
  }
};

/// A sum in each of some lanes. Wherever a product meets a sum, it is exact, so fusing the two changes nothing.
template <class Lanes>
struct binned_sum {
  using words = typename Lanes::template of<int32_t>;
  using floats = typename Lanes::template of<float>;
  using doubles = typename Lanes::template of<double>;
  using bin = digit_total<words>;

  static constexpr size_t parts = 4;
  static constexpr int bin_bits = 25;

  /// No bin overflows with so many terms, and together they lose less than 2^-15 of the largest.
  static constexpr int64_t most_terms = int64_t{1} << (31 + bin::low_bits - bin_bits);

  /// The bits of the power of two at the top of the window, which is above all terms. Once a term is not finite, it is
  /// one of the negative codes below, and the bins mean nothing.
  words limit;
  bin upper;
  bin middle;
  bin lower;

  STREW_DETAIL_INLINE static binned_sum zero() { return empty(word(least_limit)); }

  STREW_DETAIL_INLINE static binned_sum of(const floats& term) {
    binned_sum sum = empty(limit_of(term));
    sum.add_digits(if_finite(sum.limit, term));
    return sum;
  }

  /// Comes to the same as plus(of(term)). The window seldom moves, so this is several times as fast.
  STREW_DETAIL_INLINE void absorb(const floats& term) {
    floats held = term;
    if (!STREW_DETAIL_LIKELY(Lanes::all(magnitude_of(term) < limit))) {
      make_room(term);
      held = if_finite(limit, term);
    }
    add_digits(held);
    if (!STREW_DETAIL_LIKELY(Lanes::all((upper.low & middle.low & lower.low) < word(0)))) carry();
  }

  // Up to `batch_terms` terms can join with no branch: make room for their extent, add each, and carry.

  static constexpr int batch_terms = -bin::bias >> bin_bits;

  /// The bits of the largest magnitudes among some terms of either sign.
  struct extent {
    words positive;
    words negative;

    STREW_DETAIL_INLINE void include(const floats& term) {
      positive = Lanes::larger(positive, reinterpret<words>(term));
      negative = Lanes::larger(negative, reinterpret<words>(term) ^ word(sign_bit));
    }

    /// One term that needs the same window as they all do.
    STREW_DETAIL_INLINE floats widest() const {
      const words larger = choose(positive < negative, negative | word(sign_bit), positive);
      return reinterpret<floats>(choose(at_most(positive, negative) < word(infinity_bits), larger, word(nan_bits)));
    }
  };

  STREW_DETAIL_INLINE void make_room(const floats& term) { *this = raised(common_limit(limit, limit_of(term))); }
  STREW_DETAIL_INLINE void add_within(const floats& term) { add_digits(if_finite(limit, term)); }
  STREW_DETAIL_INLINE void carry() { *this = {limit, upper.carried(), middle.carried(), lower.carried()}; }

  STREW_DETAIL_INLINE binned_sum plus(const binned_sum& other) const {
    const words common = common_limit(limit, other.limit);
    const binned_sum a = raised(common);
    const binned_sum b = other.raised(common);
    return {common, a.upper.plus(b.upper), a.middle.plus(b.middle), a.lower.plus(b.lower)};
  }

  /// The sum times a factor. All NaNs that it returns have the same bits, which are those of a GPU.
  STREW_DETAIL_INLINE floats times(double factor) const {
    const doubles base = cast<doubles>(1 << bin_bits);
    doubles units = add(multiply(upper.template value<doubles>(), base), middle.template value<doubles>());
    units = detail::settled(add(multiply(detail::settled(units), base), lower.template value<doubles>()));
    const words top = Lanes::larger(limit, word(least_limit));
    const auto upper_unit = cast<doubles>(reinterpret<floats>(subtract(top, word(bin_step))));
    const doubles scale = multiply(upper_unit, cast<doubles>(factor / double{int64_t{1} << 2 * bin_bits}));
    const auto finite = reinterpret<words>(cast<floats>(multiply(units, scale)));
    const words infinite = choose(limit == word(has_minus_infinity), word(sign_bit), word(0)) | word(infinity_bits);
    const words other = choose(limit == word(has_plus_infinity | has_minus_infinity), word(nan_bits), infinite);
    return reinterpret<floats>(choose(limit < word(0), other, finite));
  }

 private:
  static constexpr int fraction_bits = 23;
  static constexpr int32_t exponent_bias = 127;
  static constexpr int32_t sign_bit = INT32_MIN;
  static constexpr int32_t infinity_bits = 255 << fraction_bits;
  static constexpr int32_t nan_bits = INT32_MAX;

  // The limits go down from 2^128 to 2^-97, whose window holds all bits of a subnormal number.
  static constexpr int32_t bin_step = bin_bits << fraction_bits;
  static constexpr int32_t least_limit = infinity_bits - 9 * bin_step;

  // A NaN counts as both.
  static constexpr int32_t has_minus_infinity = sign_bit | 1;
  static constexpr int32_t has_plus_infinity = sign_bit | 2;

  STREW_DETAIL_INLINE static words word(int32_t value) { return bin::word(value); }
  STREW_DETAIL_INLINE static binned_sum empty(const words& limit) {
    return {limit, bin::zero(), bin::zero(), bin::zero()};
  }

  STREW_DETAIL_INLINE static words magnitude_of(const floats& term) {
    return reinterpret<words>(term) & word(~sign_bit);
  }

  STREW_DETAIL_INLINE static floats if_finite(const words& limit, const floats& term) {
    return reinterpret<floats>(choose(limit < word(0), word(0), reinterpret<words>(term)));
  }

  /// The least limit that holds a term.
  STREW_DETAIL_INLINE static words limit_of(const floats& term) {
    constexpr int32_t inverse = (1 << 10) / bin_bits + 1;  // Divides any exponent by bin_bits
    const words magnitude = magnitude_of(term);
    const words exponents_above = subtract(word(infinity_bits - 1), magnitude) >> fraction_bits;
    const words bins_above = multiply(exponents_above, word(inverse)) >> 10;
    const words finite =
        Lanes::larger(subtract(word(infinity_bits), multiply(bins_above, word(bin_step))), word(least_limit));
    const words infinite = add(word(has_plus_infinity), reinterpret<words>(term) >> 31);
    const words other = choose(word(infinity_bits) < magnitude, word(has_plus_infinity | has_minus_infinity), infinite);
    return choose(magnitude < word(infinity_bits), finite, other);
  }

  STREW_DETAIL_INLINE static words common_limit(const words& a, const words& b) {
    const words codes = (a & (a >> 31)) | (b & (b >> 31));
    return choose(codes < word(0), codes, Lanes::larger(a, b));
  }

  /// The same sum, in a window that is no lower.
  STREW_DETAIL_INLINE binned_sum raised(const words& to) const {
    const words rise = subtract(to, limit);
    const auto stays = rise == word(0);
    const auto by_one = rise == word(bin_step);
    const auto by_two = rise == word(2 * bin_step);
    return {to, upper.where(stays, bin::zero()), middle.where(stays, upper.where(by_one, bin::zero())),
            lower.where(stays, middle.where(by_one, upper.where(by_two, bin::zero())))};
  }

  /// Adds a term that is below the limit, less its bits below the window. All steps are exact.
  STREW_DETAIL_INLINE void add_digits(const floats& term) {
    const words per_unit = add(subtract(word(2 * exponent_bias << fraction_bits), limit), word(bin_step));
    const floats units = detail::settled(multiply(detail::settled(term), reinterpret<floats>(per_unit)));
    if constexpr (Lanes::count == 1) {
      const floats rest = add_whole_part(middle, add_whole_part(upper, units));
      add_whole_part(lower, rest);
    } else {  // Vectors can round without converting, so no digit need wait for another.
      upper.low = add(upper.low, units.template converted<int32_t>());
      middle.low = add(middle.low, digit(shifted(units, 1), units));
      lower.low = add(lower.low, digit(shifted(units, 2), shifted(units, 1)));
    }
  }

  /// Returns the fraction, in the units of the next bin.
  STREW_DETAIL_INLINE static float add_whole_part(bin& total, float units) {
    const auto whole = static_cast<int32_t>(units);
    total.low = add(total.low, whole);
    return shifted(detail::settled(subtract(units, static_cast<float>(whole))), 1);
  }

  /// What the whole part of `units` has beyond that of the same number in the units of the bin above.
  STREW_DETAIL_INLINE static words digit(const floats& units, const floats& above) {
    return subtract(units, shifted(Lanes::whole_part(above), 1)).template converted<int32_t>();
  }

  /// A number in the units of a bin that is so many lower.
  STREW_DETAIL_INLINE static floats shifted(const floats& units, int bins) {
    return multiply(units, cast<floats>(static_cast<float>(int64_t{1} << bins * bin_bits)));
  }
};

}  // namespace strew::detail
