// An output whose stores look for results that its type cannot hold. Only calls whose types allow those have one.
#pragma once

#include "overflow.hpp"
#include "rows.hpp"

namespace strew::detail {

/// Whether T is an integer whose range can be checked. Reducers set this for their own types of integer.
template <class T>
inline constexpr bool is_integer_result = is_integer<T> && sizeof(T) <= sizeof(uint64_t);

/// Whether a Result may be an integer that an Out cannot hold. Floating results saturate.
template <class Out, class Result>
inline constexpr bool may_overflow =
    is_integer<Out>&& is_integer_result<Out>&& is_integer_result<Result> && !holds_all<Out, Result>;

/// Where the stores of one output log overflows in one step. Without a log, they only store.
struct store_check {
  overflow_log* log = nullptr;
  bool is_trial = false;  // With a log: whether nothing is stored
};

template <class Out, class... T>
STREW_DETAIL_COLD void note_overflows_among(overflow_log& log, T... values) {
  ((excess_bits(values, type_tag<Out>{}) != 0 ? log.note(as_signed_magnitude(values)) : void()), ...);
}

/// An output, as batches, rows or one row, whose stores are checked. The other outputs of a call are wrapped too,
/// without `MayOverflow`, so that a trial stores nothing.
template <class Out, bool MayOverflow>
struct checked_output : Out {
  store_check check;

  template <class Index>
  STREW_DETAIL_INLINE auto operator[](const Index& index) const {
    const Out& out = *this;
    return checked_output<decltype(out[index]), MayOverflow>{out[index], check};
  }

  template <class Lanes, class Values>
  STREW_DETAIL_INLINE void store(int64_t column, const Values& values) const {
    if (admits<Lanes::count>(values)) Out::template store<Lanes>(column, values);
  }

  /// Notes the overflows in a value, or in N lanes, and returns whether to store them.
  template <int N, class Values>
  STREW_DETAIL_INLINE bool admits([[maybe_unused]] const Values& values) const {
    if (STREW_DETAIL_LIKELY(check.log == nullptr)) return true;
    if constexpr (MayOverflow) note(values, std::make_integer_sequence<int, N>{});
    return !check.is_trial;
  }

 private:
  template <class Values, int... K>
  STREW_DETAIL_INLINE void note(const Values& values, std::integer_sequence<int, K...> /*lanes*/) const {
    if constexpr (is_integer_result<Values>) {
      note_each(values);
    } else {
      note_each(values[K]...);
    }
  }

  template <class... T>
  STREW_DETAIL_INLINE void note_each(const T&... values) const {
    using stored = iterator_value_t<decltype(Out::first)>;
    if (!STREW_DETAIL_LIKELY((excess_bits(values, type_tag<stored>{}) | ...) == 0))
      detail::note_overflows_among<stored>(*check.log, values...);
  }
};

template <class Out>
inline constexpr bool is_checked_output = false;
template <class Out, bool MayOverflow>
inline constexpr bool is_checked_output<checked_output<Out, MayOverflow>> = true;

/// Logs the overflows among values that a kernel stores by itself, without the output's rows.
template <int N, class Out, class Values>
STREW_DETAIL_INLINE void note_overflows([[maybe_unused]] const Out& out, [[maybe_unused]] const Values& values) {
  if constexpr (is_checked_output<Out>) out.template admits<N>(values);
}

}  // namespace strew::detail
