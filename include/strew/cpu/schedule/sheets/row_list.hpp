// The piece of work that a flattened sheet gives a kernel.
#pragma once

#include "../../../core/layout.hpp"
#include "../../simd/prefetch.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Rows that are adjacent in memory, from an item of a batch on. Row k belongs to the slot at table + offsets[k].
struct row_list {
  batch_index batch;
  int64_t first_item;
  int64_t size;
  std::byte* table;
  const int32_t* offsets;

  // What to prefetch
  const int64_t* ids;
  uint64_t ids_ahead;
  uint64_t values_ahead;

  /// Calls f(slot, row) for each row of `width` values, in steps of `Step`. It prefetches later rows and ids on the
  /// way, since a burst would stall.
  template <int64_t Step, class T, class F>
  STREW_DETAIL_ALWAYS_INLINE void for_each(T* values, int64_t width, const F& f) const {
    const row_list list = *this;  // A copy, which no store aliases
    int64_t k = 0;
    for (; k + Step <= list.size; k += Step, values += Step * width) {
      prefetch(values, list.values_ahead);
      prefetch(list.ids + k, list.ids_ahead);
      STREW_DETAIL_UNROLL
      for (int64_t j = 0; j < Step; ++j) f(list.table + list.offsets[k + j], values + j * width);
    }
    for (; Step > 1 && k < list.size; ++k, values += width) f(list.table + list.offsets[k], values);
  }
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
