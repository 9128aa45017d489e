// The bodies of any_groups.cuh.
#pragma once

#include "any_groups.cuh"
#include "build_merge_path.cuh"
#include "prefix_sums.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

template <class...>
STREW_DETAIL_KERNEL void check_each_entry(entries source, id_checker checker) {
  gpu::for_own_entries(source, [&](entry_index at, int64_t value) {
    checker.check(source, at, source.kind != group_kind::index && at.k > 0 ? source.values[at.line][at.k - 1] : value,
                  value);
  });
}

STREW_DETAIL_CUDA_COMPILED any_groups open_lengths(context& ctx, error_reporter& errors, const grouping& grouped,
                                                   entries lengths, bool is_unchecked) {
  if (ctx.checks && lengths.length == 0 && lengths.lines() > 0 && lengths.items > 0 && lengths.items != unknown_items) {
    report({fault_kind::short_lengths, 0, 0, lengths.items}, "lengths", false);  // There is no entry to blame.
  }
  lengths.totals = take_prefix_sums(ctx, lengths);
  prefix_sums(ctx, lengths, lengths.totals, errors.watch(grouped, lengths, is_unchecked));
  entries offsets = lengths;
  offsets.kind = group_kind::offsets;
  offsets.length = lengths.groups + 1;
  offsets.values = packed_lines(lengths.totals, lengths.lines(), offsets.length);
  return {grouped, offsets, errors.trust()};
}

/// Throws in the dry run if the plan's memory does not serve on the current device.
inline void check_plan(const context& ctx, const plan_contents& plan) {
  if (!ctx.is_dry_run || ctx.config.measured != nullptr || plan.is_scratch) return;
  if (plan.memory == nullptr) fail<error>({"a plan that was made inside scratch_bytes serves only there"});
  if (plan.device != current_device()) {
    fail<cuda_error>({"the plan was made on device ", plan.device, ", but the current one is ", current_device()},
                     cudaErrorInvalidDevice);
  }
}

STREW_DETAIL_CUDA_COMPILED any_groups open_groups(context& ctx, error_reporter& errors, const grouping& grouped,
                                                  const plan_contents& plan, bool is_unchecked) {
  check_plan(ctx, plan);
  const entries source(grouped, plan.copy);
  if (plan.has_path()) {
    if (!is_unchecked) errors.inherit(plan.record);
    return {grouped, source, errors.trust(), &plan};
  }
  if (source.kind == group_kind::lengths) return open_lengths(ctx, errors, grouped, source, is_unchecked);
  return {grouped, source, errors.watch(grouped, source, is_unchecked)};
}

STREW_DETAIL_CUDA_COMPILED void check_groups(const context& ctx, const any_groups& groups) {
  const entries& source = groups.source;
  const bool can_fail = source.kind != group_kind::index || !source.skip_out_of_range;
  if (groups.checker.is_on() && can_fail) ctx.launch(check_each_entry<>, threads_for(source), source, groups.checker);
}

STREW_DETAIL_CUDA_COMPILED merge_path path_of_sorted(const context& ctx, const any_groups& groups, arena& memory) {
  if (groups.plan != nullptr) {
    merge_path path = groups.plan->path;
    path.abort = {groups.checker.abort().word, path.abort.word};
    return path;
  }
  merge_path path = allocate_path(memory, groups.grouped);
  path.abort = groups.checker.abort();
  build_merge_path(ctx, groups.source, path, groups.checker);
  return path;
}

STREW_DETAIL_CUDA_COMPILED merge_path path_of_unsorted(context& ctx, const any_groups& groups, arena& memory) {
  merge_path path = allocate_path(memory, groups.grouped);
  path.abort = groups.checker.abort();
  sort_into_path(ctx, groups.source, path, groups.checker);
  return path;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
