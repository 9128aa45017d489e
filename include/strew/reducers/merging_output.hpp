// The output through which a reduction adds to a partial result: what is stored is merged into the state that is there.
//
// So no element may be stored twice. Under keep_empty(), kernels write each group that has items once, and no other.
#pragma once

#include <iterator>

#include "../core/parts.hpp"
#include "../core/rows.hpp"
#include "unfinished.hpp"

namespace strew::detail {

struct same_leaf {
  template <class T>
  STREW_DETAIL_INLINE T operator()(const T& leaf) const {
    return leaf;
  }
};

/// Converts the state of a batch to the one that is kept, whose sums and positions may be wider.
template <class To, class From, bool IsCounted>
struct caster<unfinished<To, IsCounted>, unfinished<From, IsCounted>> {
  STREW_DETAIL_INLINE static unfinished<To, IsCounted> apply(const unfinished<From, IsCounted>& from) {
    return unfinished<To, IsCounted>::of(detail::map_parts<To>(same_leaf{}, from.state), from.count);
  }
};

/// An output iterator over unfinished states.
template <class Reducer>
struct merging_output {
  using value_type = unfinished_t<Reducer>;
  using difference_type = int64_t;
  using pointer = void;
  using reference = const merging_output&;
  using iterator_category = std::output_iterator_tag;

  value_type* kept;
  merger<Reducer> rule;

  STREW_DETAIL_INLINE value_type* base() const { return kept; }
  STREW_DETAIL_INLINE merging_output operator+(int64_t steps) const { return {kept + steps, rule}; }
  STREW_DETAIL_INLINE void operator+=(int64_t steps) { kept += steps; }
  STREW_DETAIL_INLINE reference operator*() const { return *this; }

  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  STREW_DETAIL_INLINE void operator=(const value_type& later) const { *kept = rule.combine(*kept, later); }
};

/// Merges `later` into the state at `at`. Each back end adds an overload for its own lanes, where `at` is their first
/// column.
template <class Position, class Reducer, class Later>
STREW_DETAIL_INLINE void absorb(one_lane<Position> /*lanes*/, const merging_output<Reducer>& at, int64_t /*column*/,
                                const Later& later) {
  *at = cast<unfinished_t<Reducer>>(later);
}

template <class Reducer>
struct strided_row<merging_output<Reducer>> {
  merging_output<Reducer> first;
  int64_t stride;

  template <class Lanes, class Later>
  STREW_DETAIL_INLINE void store(int64_t column, const Later& later) const {
    absorb(Lanes{}, first + column * stride, column, later);
  }
};

}  // namespace strew::detail
