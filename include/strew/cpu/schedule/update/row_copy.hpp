// Lists of items that go to rows of out, and the job of the passes that make them.
#pragma once

#include <iterator>

#include "../../ids/id_lines.hpp"
#include "copy_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Item items[k] goes to row rows[k], in that order.
struct copy_list {
  int64_t items[tuning::block];
  int64_t rows[tuning::block];

  /// Appends an item to a list of that size if it is wanted, with no branch. Returns the new size.
  STREW_DETAIL_ALWAYS_INLINE int64_t add_if(bool is_wanted, int64_t size, int64_t item, int64_t row) {
    items[size] = item;
    rows[size] = row;
    return size + (is_wanted ? 1 : 0);
  }

  /// Drops the items that a hash table shows to be overwritten within the list. Returns the new size.
  int64_t drop_overwritten(int64_t size) {
    uint16_t latest[2 * tuning::block];
    const auto slot = [&](int64_t k) { return scramble(rows[k]) * std::size(latest) >> 32; };
    for (int64_t k = 0; k < size; ++k) latest[slot(k)] = static_cast<uint16_t>(k);
    int64_t kept = 0;
    for (int64_t k = 0; k < size; ++k) {
      const int64_t rival = latest[slot(k)];
      kept = add_if(either(rival == k, rows[rival] != rows[k]), kept, items[k], rows[k]);
    }
    return kept;
  }
};

struct copy_job {
  const layout& merged;
  const id_lines& ids;
  const copy_kernels& kernels;

  int64_t items() const { return ids.grouped.items; }
  int64_t groups() const { return ids.grouped.groups; }
  int64_t row_bytes() const { return capped_product(merged.width, kernels.column_bytes); }

  /// The cost of one batch, in bytes of streaming.
  int64_t batch_bytes() const { return capped_product(items(), capped_sum(row_bytes(), tuning::item_overhead_bytes)); }

  void copy(const batch_index& batch, const int64_t* from_items, const int64_t* to_rows, int64_t size) const {
    kernels.gather(kernels.call, {batch, {from_items, to_rows, 0, size, items()}, {0, size}, nullptr});
  }

  /// Marks the items that are not dropped, unless none can be. Returns whether it has.
  bool find_present(const batch_index& batch, interval some, bool* is_present) const {
    if (kernels.find_present != nullptr) kernels.find_present(kernels.call, batch, some, is_present);
    return kernels.find_present != nullptr;
  }
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
