// The bodies of compact.cuh.
#pragma once

#include "compact.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Copies the ids and their count to the user's arrays. It needs a thread for each of `size` entries, and at least one.
template <class...>
STREW_DETAIL_KERNEL void list_distinct(const int64_t* ids, const int64_t* found, integer_line distinct, int64_t size,
                                       integer_line count) {
  const int64_t k = thread_index();
  if (k < size) distinct.set(k, k < *found ? ids[k] : -1);
  if (k == 0) count.set(0, *found);
}

STREW_DETAIL_CUDA_COMPILED distinct_groups<plan_contents> compact_kept(context& ctx, const grouping& grouped,
                                                                       const int64_t* kept,
                                                                       const integer_line& distinct, int64_t size,
                                                                       const integer_line& count) {
  const grouping present = ranked(grouped, grouped.groups);
  const entries source(present, strided_lines(kept, layout_of_lines(present), present.ids));
  error_reporter unused(ctx);  // The kept ids need no check.
  distinct_groups<plan_contents> found = distinct_of_unsorted(ctx, {present, source, &unused});
  ctx.launch(list_distinct<>, greatest<int64_t>(size, 1), found.ids, found.counts, distinct, size, count);
  return found;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
