// The bodies of largest_entry.cuh.
#pragma once

#include "largest_entry.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Raises *count to the largest id plus one, or to 2^63 if that is less. It is roomy, or it would spill on sm_100.
template <class...>
STREW_DETAIL_ROOMY_KERNEL void count_groups(entries source, atomic_word* count) {
  int64_t largest = -1;
  for (int64_t index = thread_index(); index < source.lines() * source.length;
       index += int64_t{gridDim.x} * block_size) {
    const entry_index at = split_index(index, source.lines(), source.length);
    const int64_t id = source.values[at.line][at.k];
    if (!source.is_padding(at, id)) largest = greatest(largest, id);
  }
  largest = gpu::inclusive_scan(largest, [](int64_t a, int64_t b) { return greatest(a, b); });
  if (lane_index() == warp_size - 1) atomicMax(count, static_cast<atomic_word>(largest) + 1);
}

STREW_DETAIL_CUDA_COMPILED int64_t largest_entry(context& ctx, const entries& source) {
  atomic_word* count = ctx.scratch.take<atomic_word>(1);
  ctx.fill(count, 0, sizeof(atomic_word));
  ctx.launch(count_groups<>, divide_up(source.lines() * source.length, ids_per_thread), source, count);
  return ctx.is_dry_run ? -1 : static_cast<int64_t>(ctx.fetch(count) - 1);
}

STREW_DETAIL_CUDA_COMPILED int64_t last_offset(context& ctx, const any_groups& groups) {
  entries ends = groups.source;
  if (!ctx.is_dry_run && ends.lines() > 0)
    ends.values.first += ends.groups * ends.values.strides.row * ends.values.bytes;
  ends.length = 1;
  return greatest<int64_t>(largest_entry(ctx, ends), 0);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
