// A batch_range whose members have their batch picked beforehand, in scratch. Otherwise the inner loops would pick them
// again for every vector.
#pragma once

#include <new>

#include "../../items/batch_range.hpp"
#include "../runtime/scratch.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The members of a range in one batch of the call. The child is the first.
template <class Member>
struct picked_members : node_rows<picked_members<Member>, Member> {
  const Member* others;
  int64_t size;

  STREW_DETAIL_INLINE const Member& first() const { return this->child(); }
  STREW_DETAIL_INLINE const Member& later(int64_t k) const { return others[k - 1]; }

  template <class F>
  STREW_DETAIL_INLINE void locate(lookup at, const F& f) const {
    first().locate(at, f);
    for (int64_t k = 0; k < size - 1; ++k) others[k].locate(at, f);
  }
};

/// Takes the place of batch_range in the tree.
template <class Rows>
struct prepicked_range : batch_range<Rows> {
  using member = in_batch_t<Rows>;

  const member* others;  // size - 1 for each batch of the call. The first member takes no scratch.
  addressing strides;

  STREW_DETAIL_INLINE picked_members<member> operator[](const batch_index& picked) const {
    return {{detail::tuple_of(this->child()[picked])}, others + strides.offset(picked), this->size};
  }
};

template <class Rows>
prepicked_range<Rows> prepick(const batch_range<Rows>& range, const layout& merged, scratch_pile& memory) {
  using member = in_batch_t<Rows>;
  const int64_t count = greatest<int64_t>(range.size - 1, 0);
  auto* others = memory.take<member>(capped_product(merged.batches, count));
  for (int64_t k = 0; k < merged.batches * count; ++k)
    new (others + k) member(range[merged.locate(k / count)].later(1 + k % count));
  addressing strides{};
  for (int64_t k = 0, step = count; k < merged.batch_rank; step *= merged.batch_extent[k++]) strides.batch[k] = step;
  return {range, others, strides};
}

}  // namespace strew::detail::STREW_DETAIL_CPU
