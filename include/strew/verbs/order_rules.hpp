// What quantile, top_k and argsort make of ranked items. core/ordering.hpp describes such rules.
#pragma once

#include "../core/ordering.hpp"
#include "../core/rows.hpp"

namespace strew::detail {

/// Where a quantile lies: `fraction` of the way from the rank `lower` to the next. With a NaN, it is the last rank.
struct quantile_place {
  int64_t lower;
  double fraction;

  STREW_DETAIL_INLINE quantile_place(double q, const ranked_column& at) {
    const double place = detail::settled(multiply(static_cast<double>(at.count - 1), at.has_nan ? 1.0 : q));
    lower = static_cast<int64_t>(place);
    fraction = place - static_cast<double>(lower);
  }

  STREW_DETAIL_INLINE rank_range ranks() const { return {lower, lower + (fraction > 0 ? 2 : 1)}; }
};

/// The point a fraction of the way from a to b, where a <= b, for an Out. Between integers it rounds down, as a mean.
template <class Out, class T>
STREW_DETAIL_INLINE auto interpolate(const T& a, const T& b, double fraction) {
  if constexpr (is_integer<T> && is_integer<Out>) {
    using key = typename order_keys<T>::type;
    const key gap = static_cast<key>(b) - static_cast<key>(a);
    const auto share = [fraction](key part) { return cast<key>(static_cast<double>(part) * fraction); };
    const key low_bits = static_cast<double>(gap) < 0x1p53 ? 0 : gap % 2048;  // A double would round them away.
    return static_cast<T>(static_cast<key>(a) + detail::least<key>(share(gap - low_bits) + share(low_bits), gap));
  } else {
    using real = std::common_type_t<compute_t<T>, compute_t<Out>, double>;
    const real low = cast<real>(a);
    const real high = cast<real>(b);
    const real t = fraction;
    const real gap = high - low;
    // The gap is infinite or NaN beside an infinity, or between huge numbers.
    if (!is_finite_math && !(gap < highest<real>)) return add(multiply(low, 1 - t), multiply(high, t));
    return fraction < 0.5 ? add(low, multiply(gap, t)) : subtract(high, multiply(gap, 1 - t));
  }
}

template <class Out>
struct quantile_rule {
  static constexpr bool descends = false;
  static constexpr bool heeds_nan = true;
  static constexpr bool wants_the_first = false;
  static constexpr bool is_per_item = false;
  static constexpr int64_t slots = 1;

  Out out;
  double q;
  bool keeps_empty;

  rank_range wanted(const ranked_column& at) const { return quantile_place(q, at).ranks(); }

  template <class Ranked>
  STREW_DETAIL_INLINE void write(const ranked_column& at, int64_t /*slot*/, const Ranked& ranked) const {
    const auto row = out[at.batch][at.group];
    if (at.count == 0) {
      if (!keeps_empty) row.template store<one_lane<>>(at.column, 0);
      return;
    }
    const quantile_place place(q, at);
    const auto lower = ranked.value(place.lower);
    if (place.fraction > 0) {
      row.template store<one_lane<>>(at.column, detail::interpolate<typename Out::value_type>(
                                                    lower, ranked.value(place.lower + 1), place.fraction));
    } else {
      row.template store<one_lane<>>(at.column, lower);
    }
  }

  template <class F>
  void for_each_array(const F& f) const {
    f("out", out);
  }
};

/// An output with one more axis than (batch, group, column), which runs along the slots.
template <class Out>
struct slotted_output {
  Out out;
  int64_t slot_stride;

  template <class T>
  STREW_DETAIL_INLINE void store(const ranked_column& at, int64_t slot, const T& value) const {
    auto row = out[at.batch][at.group];
    row.first = detail::advanced(row.first, slot * slot_stride);
    row.template store<one_lane<>>(at.column, value);
  }
};

template <class Values, class Positions>
struct top_k_rule {
  static constexpr bool descends = true;
  static constexpr bool heeds_nan = false;
  static constexpr bool wants_the_first = true;
  static constexpr bool is_per_item = false;

  slotted_output<Values> values;
  slotted_output<Positions> positions;
  int64_t slots;
  int64_t items;
  bool keeps_empty;

  rank_range wanted(const ranked_column& /*at*/) const { return {0, slots}; }

  template <class Ranked>
  STREW_DETAIL_INLINE void write(const ranked_column& at, int64_t slot, const Ranked& ranked) const {
    if (slot < at.count) {
      values.store(at, slot, ranked.value(slot));
    } else if (at.count > 0 || !keeps_empty) {
      values.store(at, slot, 0);
    }
    positions.store(at, slot, slot < at.count ? ranked.position(slot) : items);
  }

  template <class F>
  void for_each_array(const F& f) const {
    f("values", values.out);
    f("positions", positions.out);
  }
};

template <class Positions>
struct argsort_rule {
  static constexpr bool descends = false;
  static constexpr bool heeds_nan = false;
  static constexpr bool wants_the_first = false;
  static constexpr bool is_per_item = true;
  static constexpr int64_t slots = 0;

  Positions positions;

  static rank_range wanted(const ranked_column& at) { return {0, at.count}; }

  template <class Ranked>
  STREW_DETAIL_INLINE void write(const ranked_column& at, int64_t slot, const Ranked& ranked) const {
    positions[at.batch][at.first + slot].template store<one_lane<>>(at.column, ranked.position(slot));
  }

  template <class F>
  void for_each_array(const F& f) const {
    f("positions", positions);
  }
};

}  // namespace strew::detail
