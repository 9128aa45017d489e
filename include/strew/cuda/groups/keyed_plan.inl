// The bodies of keyed_plan.cuh.
#pragma once

#include "build_merge_path.cuh"
#include "distinct.cuh"
#include "keyed_plan.cuh"
#include "make_plan.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Merges the range and the varying bits of one line of keys into *total, which starts as zeros.
template <class...>
STREW_DETAIL_ROOMY_KERNEL void summarise_keys(entries source, key_rule rule, key_summary* total) {
  const integer_line keys = source.values[0];
  key_summary seen;
  for (int64_t k = thread_index(); k < source.length; k += int64_t{gridDim.x} * block_size) {
    if (const int64_t key = keys[k]; rule.admits(key)) seen = seen.with(rule.ordinal(key));
  }
  seen = gpu::inclusive_scan(seen, [](const key_summary& a, const key_summary& b) { return a.with(b); });
  if (lane_index() != warp_size - 1) return;
  atomicMax(reinterpret_cast<atomic_word*>(&total->highest), seen.highest);
  atomicMax(reinterpret_cast<atomic_word*>(&total->lowest_inverted), seen.lowest_inverted);
  atomicOr(reinterpret_cast<atomic_word*>(&total->ones), seen.ones);
  atomicOr(reinterpret_cast<atomic_word*>(&total->zeros), seen.zeros);
}

/// Writes a plan's path, order and keys to `owned`, and returns the keys.
STREW_DETAIL_CUDA_COMPILED const void* store_runs(const context& ctx, const id_runs& runs, int64_t* ranks,
                                                  const grouping& grouped, int key_bytes, arena& owned,
                                                  plan_contents& plan) {
  integer_lines keys = packed_lines(owned.take<char>(capped_product(grouped.groups, key_bytes)), 1, grouped.groups);
  keys.bytes = key_bytes;
  plan.path = allocate_path(owned, grouped);
  build_merge_path(ctx, entries(grouped, write_ranks(ctx, runs, grouped, ranks, keys, nullptr)), plan.path);
  plan.path.order = runs.order;
  keep_order(ctx, grouped, owned, plan.path);
  return keys.first;
}

STREW_DETAIL_CUDA_COMPILED const void* fill_keyed_plan(context& ctx, const grouping& given, const settings& asked,
                                                       const integer_lines& keys, key_kind kind, plan_contents& plan) {
  if (!ctx.is_dry_run) refuse_capture(ctx.config.stream, "make the plan beforehand");
  const entries source(given, keys);
  const key_rule rule(kind, given);
  auto* const seen = ctx.scratch.take<key_summary>(1);
  ctx.fill(seen, 0, sizeof(key_summary));
  ctx.launch(summarise_keys<>, divide_up(source.length, ids_per_thread), source, rule, seen);
  const key_code code(rule, ctx.is_dry_run ? key_summary::up_to(UINT64_MAX) : ctx.fetch(seen));
  id_runs runs = sort_into_runs(ctx, source, code, {});
  count_runs(ctx, runs);
  add_up_runs(ctx, runs);
  auto* const ranks = ctx.scratch.take<int64_t>(source.length);
  grouping grouped = given;
  grouped.groups = ctx.is_dry_run ? grouped.items : ctx.fetch(runs.runs_before + runs.tiles());
  ctx.has_waited = false;
  plan.description = plan_spec(grouped, asked);

  // The size of the plan is known only now, so it takes a dry run of its own.
  arena owned;
  store_runs(context(ctx.config, false), runs, ranks, grouped, keys.bytes, owned, plan);
  if (ctx.is_dry_run) return nullptr;
  owned = allocate_plan(ctx, plan, owned.bytes());
  return store_runs(ctx, runs, ranks, grouped, keys.bytes, owned, plan);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
