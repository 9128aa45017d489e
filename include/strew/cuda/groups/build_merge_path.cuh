// Checks sorted ids, offsets or starts, and writes their merge path.
#pragma once

#include "../checks/error_reporter.cuh"
#include "merge_path.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Returns a path whose arrays are yet to be written.
STREW_DETAIL_CUDA_COMPILED merge_path allocate_path(arena& memory, const grouping& grouped);

/// Fills in `path` from sorted ids, offsets, starts or a size. Given `errors`, this is an opening kernel, which also
/// checks the source if `checked` names it. Where all lines were sorted together, each has added `line_bias` more to
/// its ids than the one before.
STREW_DETAIL_CUDA_COMPILED void build_merge_path(const context& ctx, const entries& source, const merge_path& path,
                                                 error_reporter* errors = nullptr,
                                                 const named_entries* checked = nullptr, int64_t line_bias = 0);

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "build_merge_path.inl"
#endif
