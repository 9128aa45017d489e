// The output through which a reduction changes what is there: storing a result replaces old by rule(old, result).
// index_update and partial results write through it.
//
// So no element may be stored twice. Under keep_empty(), kernels write each group that has items once, and no other.
#pragma once

#include <iterator>

#include "../core/operators.hpp"
#include "../core/rows.hpp"
#include "writer.hpp"

namespace strew::detail {

/// An output iterator that takes a Result, and keeps a T.
template <class T, class Result, class Rule>
struct updating_output {
  using value_type = Result;
  using difference_type = int64_t;
  using pointer = void;
  using reference = const updating_output&;
  using iterator_category = std::output_iterator_tag;

  T* kept;
  Rule rule;

  STREW_DETAIL_INLINE T* base() const { return kept; }
  STREW_DETAIL_INLINE updating_output operator+(int64_t steps) const { return {kept + steps, rule}; }
  STREW_DETAIL_INLINE void operator+=(int64_t steps) { kept += steps; }
  STREW_DETAIL_INLINE reference operator*() const { return *this; }

  STREW_DETAIL_INLINE T updated(const T& old, const Result& result) const {
    if constexpr (is_standard_operator<Rule> && is_number<T> && is_number<Result>) {
      return cast<T>(detail::invoke_operator<wider_t<T, Result>>(rule, old, result));
    } else {
      return detail::invoke_operator<T>(rule, cast<argument_t<T>>(old), cast<argument_t<Result>>(result));
    }
  }

  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  STREW_DETAIL_INLINE void operator=(const Result& result) const { *kept = updated(*kept, result); }
};

template <class Writer>
inline constexpr bool is_updating = false;
template <class... Types>
inline constexpr bool is_updating<writer<strided_batches<updating_output<Types...>>>> = true;

/// The writer of a checked call that updates `out` with results of the type `Result`.
template <class Result, class T, class Memory, class Rule>
auto make_updating_writer(const array<T*, Memory>& out, const Rule& rule, const layout& merged, int64_t items) {
  const updating_output<T, Result, Rule> first{out.first, rule};
  const auto batches = detail::batches_of(first, out.shape, merged);
  return writer<plain_t<decltype(batches)>>{detail::tuple_of(batches), {items, false, true}};
}

/// Updates the element at `at`. Each back end adds an overload for its own lanes, where `at` is their first column.
template <class Position, class T, class Result, class Rule, class Given>
STREW_DETAIL_INLINE void absorb(one_lane<Position> /*lanes*/, const updating_output<T, Result, Rule>& at,
                                int64_t /*column*/, const Given& result) {
  *at = cast<Result>(result);
}

template <class... Types>
struct strided_row<updating_output<Types...>> {
  updating_output<Types...> first;
  int64_t stride;

  template <class Lanes, class Given>
  STREW_DETAIL_INLINE void store(int64_t column, const Given& results) const {
    absorb(Lanes{}, first + column * stride, column, results);
  }
};

}  // namespace strew::detail
