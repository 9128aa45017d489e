// Offsets from lengths: a running total of each line that saturates, so that bad lengths cannot overflow it.
#pragma once

#include "../checks/id_checker.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Takes the scratch for the offsets of `lengths`: one more than there are entries, for each line.
inline int64_t* take_prefix_sums(context& ctx, const entries& lengths) {
  return ctx.scratch.take<int64_t>(lengths.lines() * (lengths.length + 1));
}

/// Checks `lengths`, and writes their offsets to `totals`.
STREW_DETAIL_CUDA_COMPILED void prefix_sums(context& ctx, const entries& lengths, int64_t* totals,
                                            const id_checker& checker);

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "prefix_sums.inl"
#endif
