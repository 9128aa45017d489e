// The bodies of any_groups.cuh.
#pragma once

#include "any_groups.cuh"
#include "build_merge_path.cuh"
#include "prefix_sums.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

STREW_DETAIL_CUDA_COMPILED id_checker any_groups::checker() const {
  return errors->watch(grouped, source, !needs_check);
}

STREW_DETAIL_CUDA_COMPILED void any_groups::check_later() const {
  const bool can_fail = source.kind != group_kind::index || !source.skip_out_of_range;
  if (needs_check && can_fail) errors->check_later(grouped, source);
}

STREW_DETAIL_CUDA_COMPILED abort_flag any_groups::abort() const { return errors->abort(); }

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
  return {grouped, offsets, &errors};
}

STREW_DETAIL_CUDA_COMPILED void check_plan(const context& ctx, const plan_contents& plan) {
  if (!ctx.is_dry_run || ctx.config.measured != nullptr || plan.is_scratch) return;
  if (plan.memory == nullptr) fail<error>({"a graph or a plan that was made inside scratch_bytes serves only there"});
  if (plan.device != current_device()) {
    fail<cuda_error>(
        {"the graph or the plan was made on device ", plan.device, ", but the current one is ", current_device()},
        cudaErrorInvalidDevice);
  }
}

STREW_DETAIL_CUDA_COMPILED any_groups open_groups(context& ctx, error_reporter& errors, const grouping& grouped,
                                                  const plan_contents& plan, bool is_unchecked) {
  check_plan(ctx, plan);
  const entries source(grouped, plan.copy);
  if (plan.has_path()) {
    if (!is_unchecked && !plan.is_scratch) errors.inherit(plan.record);
    return {grouped, source, &errors, false, &plan};
  }
  if (source.kind == group_kind::lengths) return open_lengths(ctx, errors, grouped, source, is_unchecked);
  return {grouped, source, &errors, !is_unchecked};
}

STREW_DETAIL_CUDA_COMPILED block_verdicts open_call(const any_groups& groups, const zero_range& zeros) {
  groups.check_later();
  groups.errors->clear_later(zeros);
  return groups.errors->take_verdicts();
}

STREW_DETAIL_CUDA_COMPILED merge_path trace_sorted(const context& ctx, const any_groups& groups, arena& memory) {
  if (groups.traced) return *groups.traced;
  const plan_contents* const plan = groups.plan;
  const bool is_traced = plan != nullptr && !plan->is_scratch;
  merge_path& path = groups.traced.emplace(is_traced ? plan->path : allocate_path(memory, groups.grouped));
  if (!is_traced) {
    const named_entries checked(groups.grouped, groups.source);
    build_merge_path(ctx, groups.source, path, groups.errors, groups.needs_check ? &checked : nullptr);
  }
  if (plan != nullptr) {
    path.order = groups.is_presorted ? nullptr : plan->path.order;
    path.abort = {nullptr, plan->path.abort.word};
  }
  return path;
}

STREW_DETAIL_CUDA_COMPILED merge_path with_abort(merge_path path, const any_groups& groups) {
  path.abort.word = groups.abort().word;
  return path;
}

STREW_DETAIL_CUDA_COMPILED merge_path path_of_sorted(const context& ctx, const any_groups& groups, arena& memory) {
  return with_abort(trace_sorted(ctx, groups, memory), groups);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
