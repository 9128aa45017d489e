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

namespace strew::detail {

/// The total of one bin's digits: high * 2^29 + low - bias. Words of 32 bits fill as many lanes as floats do.
///
/// Digits go into `low` alone. The bias makes its sign tell when it is too far from 0 and must carry, which is seldom.
template <class Words>
struct digit_total {
  static constexpr size_t parts = 2;
  static constexpr int low_bits = 29;
  static constexpr int32_t bias = 1 << 30;

  Words high;
  Words low;

  STREW_DETAIL_INLINE static digit_total zero() { return {cast<Words>(0), cast<Words>(bias)}; }

  STREW_DETAIL_INLINE digit_total plus(const digit_total& other) const {
    const Words sum = add(add(low, other.low), cast<Words>(INT32_MIN));  // Less both biases
    return {add(add(high, other.high), sum >> low_bits), (sum & cast<Words>((1 << low_bits) - 1)) | cast<Words>(bias)};
  }

  STREW_DETAIL_INLINE digit_total carried() const { return plus(zero()); }

  template <class Mask>
  STREW_DETAIL_INLINE digit_total where(const Mask& condition, const digit_total& otherwise) const {
    return {choose(condition, high, otherwise.high), choose(condition, low, otherwise.low)};
  }

  /// It is rounded once, and so is the same for all forms of a total.
  template <class Doubles>
  STREW_DETAIL_INLINE Doubles value() const {
    const auto rest = cast<Doubles>(subtract(low, cast<Words>(bias)));
    return detail::settled(add(multiply(cast<Doubles>(high), cast<Doubles>(1 << low_bits)), rest));
  }
};

/// `Words` is int32_t, or a vector of it. Every product is by a power of two, so fusing it with a sum changes nothing.
template <class Words>
struct binned_sum {
  using floats = with_lane_t<Words, float>;
  using doubles = with_lane_t<Words, double>;
  using bin = digit_total<Words>;

  static constexpr size_t parts = 4;
  static constexpr int bin_bits = 25;

  /// No bin overflows with so many terms, and together they lose less than 2^-15 of the largest.
  static constexpr int64_t most_terms = int64_t{1} << (31 + bin::low_bits - bin_bits);

  /// The bits of the power of two at the top of the window, which is above all terms. Once a term is not finite, it is
  /// one of the negative codes below, and the bins mean nothing.
  Words limit;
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
    if (!STREW_DETAIL_LIKELY(all_less(magnitude_of(term), limit))) {
      *this = raised(common_limit(limit, limit_of(term)));
      held = if_finite(limit, term);
    }
    add_digits(held);
    if (!STREW_DETAIL_LIKELY(all_less(word(-1), upper.low | middle.low | lower.low)))
      *this = {limit, upper.carried(), middle.carried(), lower.carried()};
  }

  STREW_DETAIL_INLINE binned_sum plus(const binned_sum& other) const {
    const Words common = common_limit(limit, other.limit);
    const binned_sum a = raised(common);
    const binned_sum b = other.raised(common);
    return {common, a.upper.plus(b.upper), a.middle.plus(b.middle), a.lower.plus(b.lower)};
  }

  /// The sum times a factor. All NaNs that it returns have the same bits, which are those of a GPU.
  STREW_DETAIL_INLINE floats times(double factor) const {
    const doubles base = cast<doubles>(1 << bin_bits);
    doubles units = add(multiply(upper.template value<doubles>(), base), middle.template value<doubles>());
    units = detail::settled(add(multiply(detail::settled(units), base), lower.template value<doubles>()));
    const Words top = at_least(limit, word(least_limit));
    const auto upper_unit = cast<doubles>(reinterpret<floats>(subtract(top, word(bin_step))));
    const doubles scale = multiply(upper_unit, cast<doubles>(factor / double{int64_t{1} << 2 * bin_bits}));
    const auto finite = reinterpret<Words>(cast<floats>(multiply(units, scale)));
    const Words infinite = (limit << 31) | word(infinity_bits);
    const Words other = choose(limit == word(has_plus_infinity | has_minus_infinity), word(nan_bits), infinite);
    return reinterpret<floats>(choose(limit < word(0), other, finite));
  }

 private:
  static constexpr int fraction_bits = 23;
  static constexpr int32_t bias = 127;
  static constexpr int32_t sign_bit = INT32_MIN;
  static constexpr int32_t infinity_bits = 255 << fraction_bits;
  static constexpr int32_t nan_bits = INT32_MAX;

  // The limits go down from 2^128 to 2^-97, whose window holds all bits of a subnormal number.
  static constexpr int32_t bin_step = bin_bits << fraction_bits;
  static constexpr int32_t least_limit = infinity_bits - 9 * bin_step;

  // A NaN counts as both.
  static constexpr int32_t has_minus_infinity = sign_bit | 1;
  static constexpr int32_t has_plus_infinity = sign_bit | 2;

  STREW_DETAIL_INLINE static Words word(int32_t value) { return cast<Words>(value); }
  STREW_DETAIL_INLINE static binned_sum empty(const Words& limit) { return {limit, bin::zero(), bin::zero(), bin::zero()}; }

  STREW_DETAIL_INLINE static Words magnitude_of(const floats& term) {
    return reinterpret<Words>(term) & word(~sign_bit);
  }

  STREW_DETAIL_INLINE static floats if_finite(const Words& limit, const floats& term) {
    return reinterpret<floats>(choose(limit < word(0), word(0), reinterpret<Words>(term)));
  }

  /// The least limit that holds a term.
  STREW_DETAIL_INLINE static Words limit_of(const floats& term) {
    constexpr int32_t inverse = (1 << 10) / bin_bits + 1;  // Divides any exponent by bin_bits
    const Words magnitude = magnitude_of(term);
    const Words exponents_above = subtract(word(infinity_bits - 1), magnitude) >> fraction_bits;
    const Words bins_above = multiply(exponents_above, word(inverse)) >> 10;
    const Words finite =
        at_least(subtract(word(infinity_bits), multiply(bins_above, word(bin_step))), word(least_limit));
    const Words infinite = add(word(has_plus_infinity), reinterpret<Words>(term) >> 31);
    const Words other = choose(word(infinity_bits) < magnitude, word(has_plus_infinity | has_minus_infinity), infinite);
    return choose(magnitude < word(infinity_bits), finite, other);
  }

  STREW_DETAIL_INLINE static Words common_limit(const Words& a, const Words& b) {
    const Words codes = (a & (a >> 31)) | (b & (b >> 31));
    return choose(codes < word(0), codes, at_least(a, b));
  }

  /// The same sum, in a window that is no lower.
  STREW_DETAIL_INLINE binned_sum raised(const Words& to) const {
    const Words rise = subtract(to, limit);
    const auto stays = rise == word(0);
    const auto by_one = rise == word(bin_step);
    const auto by_two = rise == word(2 * bin_step);
    return {to, upper.where(stays, bin::zero()), middle.where(stays, upper.where(by_one, bin::zero())),
            lower.where(stays, middle.where(by_one, upper.where(by_two, bin::zero())))};
  }

  /// Adds a term that is below the limit. Each step is exact, but for the bits below the window.
  STREW_DETAIL_INLINE void add_digits(const floats& term) {
    const Words per_unit = add(subtract(word(2 * bias << fraction_bits), limit), word(bin_step));
    floats rest = multiply(detail::settled(term), reinterpret<floats>(per_unit));
    upper.low = add(upper.low, take_digits(rest));
    middle.low = add(middle.low, take_digits(rest));
    lower.low = add(lower.low, truncated(rest));
  }

  /// Returns the whole part of `rest`, and leaves its fraction in the units of the next bin.
  STREW_DETAIL_INLINE static Words take_digits(floats& rest) {
    const Words digits = truncated(rest);
    rest = multiply(detail::settled(subtract(rest, cast<floats>(digits))), cast<floats>(1 << bin_bits));
    return digits;
  }
};

}  // namespace strew::detail
