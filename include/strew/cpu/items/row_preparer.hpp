// Rewrites the kernel form of any items for the inner loops.
#pragma once

#include "contiguous_entries.hpp"
#include "prepicked_range.hpp"
#include "row_adder.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Takes the place of thread_entry_reader in the tree.
struct entry_reader {
  template <class Rows>
  struct of {
    template <class Index, class Flag>
    STREW_DETAIL_INLINE static typename Rows::value_type read(const Rows& rows, Index item, Flag& is_present) {
      const auto ref = rows.look_up(item, is_present);
      if (!is_present) return {};
      return rows.template values<one_lane<>>(ref, rows.template load<one_lane<>>(ref, 0));
    }
  };
};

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
  auto operator()(const computed_entries<Rows>& entries) const {
    const auto rows = (*this)(entries.child());
    return computed_entries<plain_t<decltype(rows)>, entry_reader>::with_children(rows);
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
