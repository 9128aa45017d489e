// The sizes that only the entries tell: the largest id, and where offsets or lengths end. Both wait.
#pragma once

#include "any_groups.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Waits, and returns the largest entry that is not padding. Returns -1 if there is none, or if it is negative.
STREW_DETAIL_CUDA_COMPILED int64_t largest_entry(context& ctx, const entries& source);

/// Waits, and returns the largest of the lines' last offsets. It checks none: the steps that use them do.
STREW_DETAIL_CUDA_COMPILED int64_t last_offset(context& ctx, const any_groups& groups);

template <class Groups>
int64_t largest_id(const any_policy& where, const grouping& grouped, const Groups& groups) {
  if (where.config.measured != nullptr) {
    fail<error>({"scratch_bytes reads no ids, so it needs the number of groups stated, as in by_index(index, m)"});
  }
  refuse_capture(where.config.stream, "group_count must wait, so state the number of groups");
  int64_t largest = -1;
  gpu::run(where, true, [&](context& ctx) {
    largest = largest_entry(ctx, entries(grouped, gpu::erase_type(ctx, groups.ids.first, grouped)));
  });
  return largest;
}

template <class Groups>
int64_t covered_items(any_policy where, const grouping& grouped, const Groups& groups) {
  if (where.config.measured != nullptr) {
    fail<error>({"scratch_bytes reads no offsets or lengths, so another argument must tell the number of items"});
  }
  refuse_capture(where.config.stream, "counting expanded items must wait, so let another argument tell it");
  // This call waits anyway, so it throws its own fault. If the device kept that, the next call would report it again.
  if (where.config.slot == nullptr) where.config.waits = true;
  int64_t covered = 0;
  gpu::run(where, true, [&](context& ctx) {
    error_reporter errors(ctx);
    covered = last_offset(ctx, open_groups(ctx, errors, grouped, groups, false));
    errors.finish();
  });
  return covered;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "largest_entry.inl"
#endif
