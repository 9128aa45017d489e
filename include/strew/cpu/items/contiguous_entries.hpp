// Ids that are adjacent in memory, and weights that are evenly spaced. The inner loops read only such entries, which
// saves them a branch and some registers for each array. Entries that lie otherwise, which is rare, are copied.
#pragma once

#include "../../items/entries.hpp"
#include "../runtime/scratch.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Takes the place of item_entries in the tree.
template <class Array, entry_kind Kind>
struct contiguous_entries : entry_traits {
  using value_type = typename Array::value_type;

  Array array;

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    return contiguous_entries<decltype(array[batch]), Kind>{{}, array[batch]};
  }

  STREW_DETAIL_INLINE typename Array::value_type operator[](int64_t item) const {
    return one_lane<>::load(array.first, item, Kind == entry_kind::ids ? 1 : array.row_stride);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate_entries(int64_t item, const F& f) const {
    array.locate(item, f);
  }
};

/// Copies the entries to `memory` if they are not contiguous. Such entries are the same in all batches.
template <class T, entry_kind Kind>
contiguous_entries<strided_batches<const T*>, Kind> make_contiguous(
    const item_entries<strided_batches<const T*>, Kind>& entries, const team& threads, scratch_pile& memory) {
  const bool is_contiguous = entries.fold == 0 && (Kind != entry_kind::ids || entries.array.strides.row == 1);
  if (is_contiguous || entries.count <= 1) return {{}, entries.array};
  T* copy = memory.take<T>(entries.count);
  const auto source = entries[batch_index{}];
  threads.for_bytes(capped_product(entries.count, sizeof(T)))
      .for_parts(entries.count, [&](interval part, int /*worker*/) {
        for (int64_t i = part.first; i < part.last; ++i) copy[i] = source[i];
      });
  return {{}, {{}, copy, {{}, 1, 0}}};
}

}  // namespace strew::detail::STREW_DETAIL_CPU
