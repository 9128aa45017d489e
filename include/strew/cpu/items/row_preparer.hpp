// Rewrites the kernel form of any items for the inner loops.
#pragma once

#include "contiguous_entries.hpp"
#include "prepicked_range.hpp"
#include "row_adder.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Makes all entries contiguous, prepicks all ranges of batches, and gives sums their adder. Other nodes stay.
struct row_preparer {
  const team& threads;
  const layout& merged;
  scratch_pile& memory;

  template <class Rows>
  auto operator()(const Rows& rows) const {
    if constexpr (Rows::is_leaf) {
      return rows;
    } else {
      return rows.map_children(*this);
    }
  }

  template <class Array, entry_kind Kind>
  auto operator()(const item_entries<Array, Kind>& entries) const {
    return make_contiguous(entries, threads, memory);
  }

  template <class Rows>
  auto operator()(const batch_range<Rows>& range) const {
    return prepick(range.map_children(*this), merged, memory);
  }

  template <class Slices>
  auto operator()(const row_sum_rows<Slices, thread_adder>& sums) const {
    return with_row_adder(sums.map_children(*this));
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
