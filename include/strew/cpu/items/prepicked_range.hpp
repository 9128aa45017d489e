// A batch_range whose members have their batch picked beforehand, in scratch. Otherwise the inner loops would pick them
// again for every vector.
#pragma once

#include <new>

#include "../../items/batch_range.hpp"
#include "../runtime/scratch.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Takes the place of batch_range in the tree.
template <class Rows>
struct prepicked_range : batch_range<Rows> {
  using member = in_batch_t<Rows>;

  const member* later;  // size - 1 for each batch of the call. The first member takes no scratch.
  addressing strides;

  STREW_DETAIL_INLINE picked_range<member, const member*> operator[](const batch_index& batch) const {
    return {{detail::tuple_of(this->child()[batch])}, later + strides.offset(batch), this->size};
  }
};

template <class Rows>
prepicked_range<Rows> prepick(const batch_range<Rows>& range, const layout& merged, arena& memory) {
  using member = in_batch_t<Rows>;
  const int64_t count = greatest<int64_t>(range.size - 1, 0);
  auto* later = memory.take<member>(capped_product(merged.batches, count));
  for (int64_t k = 0; later != nullptr && k < merged.batches * count; ++k)
    new (later + k) member(later_batches<Rows>{range.child(), merged.locate(k / count)}[k % count]);
  addressing strides{};
  for (int64_t k = 0, step = count; k < merged.batch_rank; step *= merged.batch_extent[k++]) strides.batch[k] = step;
  return {range, later, strides};
}

}  // namespace strew::detail::STREW_DETAIL_CPU
