// Unsorted ids become sorted ones and a permutation, by a stable radix sort on the bits that the groups need.
#pragma once

#include "merge_path.cuh"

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

/// Checks unsorted ids, and fills in their `path`. Its order is left in scratch.
STREW_DETAIL_CUDA_COMPILED void sort_into_path(context& ctx, const entries& source, merge_path& path,
                                               const id_checker& checker);

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "sort.inl"
#endif
