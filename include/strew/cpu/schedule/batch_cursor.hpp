// Walks through consecutive batches, without the divisions of layout::locate.
#pragma once

#include "../../core/layout.hpp"
#include "../base/interval.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class batch_cursor {
 public:
  /// Starts at the batch numbered `first`. It follows that batch's offset in an array with the given strides too.
  batch_cursor(const layout& merged, const addressing& strides, int64_t first)
      : merged_(merged),
        strides_(strides),
        batch_(first == 0 ? batch_index{merged.batch_rank, {}} : merged.locate(first)),
        offset_(first == 0 ? 0 : strides.offset(batch_)) {}

  const batch_index& batch() const { return batch_; }
  int64_t offset() const { return offset_; }

  /// The first batch follows the last.
  void advance() {
    for (int k = 0; k < batch_.rank; ++k) {
      if (batch_.at[k] + 1 < merged_.batch_extent[k]) {
        ++batch_.at[k];
        offset_ += strides_.batch[k];
        return;
      }
      offset_ -= batch_.at[k] * strides_.batch[k];
      batch_.at[k] = 0;
    }
  }

 private:
  const layout& merged_;
  const addressing& strides_;
  batch_index batch_;
  int64_t offset_;
};

/// Calls f(cursor, part) for each batch that `flat` meets, where batch b covers the `length` numbers from b * length.
template <class F>
void for_batch_parts(const layout& merged, const addressing& strides, int64_t length, interval flat, const F& f) {
  const int64_t first = flat.first == 0 ? 0 : flat.first / length;
  batch_cursor at(merged, strides, first);
  for (int64_t start = first * length; start < flat.last; start += length, at.advance())
    f(at, interval{greatest<int64_t>(flat.first - start, 0), least(flat.last - start, length)});
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
