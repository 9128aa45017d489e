// Unsorted ids become sorted ones and a permutation, by a stable sort: a merge sort in a small call (merge_sort.cuh),
// and else a radix sort on the bits that the groups need.
#pragma once

#include "any_groups.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The keys and positions of a sort, each with a second array to move into.
struct sort_buffers {
  uint32_t* keys[2];
  uint32_t* positions[2];

  sort_buffers(arena& scratch, int64_t count)
      : keys{scratch.take<uint32_t>(count), scratch.take<uint32_t>(count)},
        positions{scratch.take<uint32_t>(count), scratch.take<uint32_t>(count)} {}
};

/// Sorts by the lowest `bits` of the keys, and leaves the result in the first array of each.
STREW_DETAIL_CUDA_COMPILED void radix_sort(context& ctx, sort_buffers& buffers, uint32_t count, int bits);

/// Like trace_sorted, for unsorted ids. The path's order is left in scratch.
STREW_DETAIL_CUDA_COMPILED merge_path trace_unsorted(context& ctx, const any_groups& groups, arena& memory);

template <bool MayBeUnsorted>
merge_path trace(context& ctx, const any_groups& groups, arena& memory) {
  if constexpr (MayBeUnsorted) {
    if (groups.is_unsorted()) return trace_unsorted(ctx, groups, memory);
  }
  return trace_sorted(ctx, groups, memory);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "sort.inl"
#endif
