// The sizes that only the entries tell: the largest id, and where offsets or lengths end. Both wait.
#pragma once

#include "grouper.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Raises *count to the largest id plus one, or to 2^63 if that is less. Roomy for the sake of sm_100.
template <class Lazy = void>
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

/// Waits. At least -1.
template <class Lazy>
int64_t largest_entry(context& ctx, const entries& source) {
  atomic_word* count = ctx.scratch.take<atomic_word>(1);
  ctx.fill(count, 0, sizeof(atomic_word));
  ctx.launch(count_groups<Lazy>, divide_up(source.lines() * source.length, ids_per_thread), source, count);
  return ctx.is_dry_run ? -1 : static_cast<int64_t>(ctx.fetch(count) - 1);
}

template <class Policy, class Groups>
int64_t largest_id(const Policy& where, const grouping& grouped, const Groups& groups) {
  if (access::inside(where).config.measured != nullptr) {
    fail<error>({"scratch_bytes reads no ids, so it needs the number of groups stated, as in by_index(index, m)"});
  }
  int64_t largest = -1;
  gpu::run(where, true, [&](context& ctx) {
    if (ctx.is_dry_run) ctx.refuse_capture("group_count must wait, so state the number of groups");
    const entries source(grouped, gpu::erase_type(ctx, groups.ids.first, grouped));
    largest = gpu::largest_entry<std::void_t<Groups>>(ctx, source);
  });
  return largest;
}

template <class Policy, class Groups>
int64_t covered_items(const Policy& where, const grouping& grouped, const Groups& groups) {
  if (access::inside(where).config.measured != nullptr) {
    fail<error>({"scratch_bytes reads no offsets or lengths, so another argument must tell the number of items"});
  }
  int64_t covered = 0;
  gpu::run(where, true, [&](context& ctx) {
    if (ctx.is_dry_run) ctx.refuse_capture("counting expanded items must wait, so let another argument tell it");
    // This step waits anyway, so it throws its own fault. Kept, that would be reported again by the steps that follow.
    if (access::inside(where).config.status == nullptr) ctx.config = {true, ctx.config.stream};
    error_reporter errors(ctx);
    gpu::close_with_groups(errors, grouped, groups, [&](grouper<Groups>& given) {
      entries ends = given.without_lengths();
      if (!ctx.is_dry_run && ends.lines() > 0)
        ends.values.first += grouped.groups * ends.values.strides.row * ends.values.bytes;
      ends.length = 1;
      covered = greatest<int64_t>(gpu::largest_entry<std::void_t<Groups>>(ctx, ends), 0);
    });
  });
  return covered;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
