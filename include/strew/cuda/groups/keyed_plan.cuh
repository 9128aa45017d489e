// Makes a plan with a group for each distinct key. It waits twice: for the bits that vary, and for the number of keys.
#pragma once

#include "../../core/keyed_plan.hpp"
#include "distinct.cuh"
#include "make_plan.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// For one line.
template <class Lazy = void>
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

/// A rehearsal assumes the worst: that all bits vary, and that no key repeats.
template <class Key, class Policy, class Index>
keyed_plan<Key, cuda::plan> make_keyed_plan(const Policy& where, const grouping& given, const settings& asked,
                                            const key_groups<Key, Index>& groups) {
  using lazy = std::void_t<Index>;
  const auto plan = std::make_shared<plan_contents>();
  Key* keys = nullptr;
  gpu::run(where, !asked.unchecked, [&](context& ctx) {
    if (!ctx.is_dry_run) ctx.refuse_capture("make the plan beforehand");
    const entries source(given, gpu::erase_type(ctx, groups.index.ids.first, given));
    const key_rule rule(groups.kind, given);
    auto* seen = ctx.scratch.take<key_summary>(1);
    ctx.fill(seen, 0, sizeof(key_summary));
    ctx.launch(summarise_keys<lazy>, divide_up(source.length, ids_per_thread), source, rule, seen);
    const key_code code(rule, ctx.is_dry_run ? key_summary::up_to(UINT64_MAX) : ctx.fetch(seen));
    const id_runs runs = gpu::find_runs<Index>(ctx, source, code, {});
    grouping grouped = given;
    grouped.groups = ctx.is_dry_run ? grouped.items : ctx.fetch(runs.totals + grouped.items);
    ctx.has_waited = false;

    plan->description = plan_spec(grouped, asked);
    const auto fill = [&](context& pass, arena& lasting) {
      keys = lasting.take<Key>(grouped.groups);
      plan->path =
          gpu::build_path_of_runs<lazy>(pass, runs, grouped, lasting, packed_lines(keys, 1, grouped.groups), nullptr);
      keep_order(pass, grouped, lasting, plan->path);
    };
    context dry_run{ctx.config, false};
    arena lasting;
    fill(dry_run, lasting);
    if (ctx.is_dry_run) return;
    lasting = allocate_plan(ctx, *plan, lasting.bytes());
    fill(ctx, lasting);
  });
  // A plan that was only measured has no keys, but a view of them needs an address.
  const Key* first = keys != nullptr ? keys : reinterpret_cast<const Key*>(plan.get());
  return access::make<keyed_plan<Key, cuda::plan>>(access::make<cuda::plan>(plan),
                                                   std::shared_ptr<const Key>(plan, first));
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
