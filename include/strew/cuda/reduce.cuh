// Picks the kernels of a reduction.
#pragma once

#include "device_code.cuh"
#include "grouper.cuh"
#include "reduce_atomic.cuh"
#include "reduce_narrow.cuh"
#include "reduce_wide.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

template <class Items, class Reducer, class Out>
void reduce_along(context& call, const problem& task, const Items& items, const path& route, const Reducer& reducer,
                  const Out& out) {
  using state = state_t<Reducer>;
  const layout& merged = task.merged;
  const bool is_wide = merged.full_width >= wide_row;
  const int team_shift = is_wide ? 0 : team_shift_for(merged.full_width);
  const int chunk_steps = is_wide ? wide_chunk_steps(merged, route) : narrow_chunk_steps(team_shift);
  const int64_t chunks = divide_up(route.steps(), chunk_steps);
  const int64_t pieces = capped_product(merged.batches, chunks);
  const auto open = allocate_carries<state>(call.scratch, merged, chunks);
  const chunked_job<Reducer, Out> job{reducer, out, merged, route, lines_of_batches(task), chunk_steps, open};

  if (is_wide) {
    auto* kernel = reduce_wide<lanes<1>, Items, Reducer, Out>;
    int64_t packs = merged.width;
    constexpr int most = traits_of<Reducer>::uses_values ? most_lanes<Items, Out>(sizeof(state)) : 1;
    if constexpr (most > 1) {
      if (gpu::suits_lanes<most>(items, merged.width) && gpu::suits_lanes<most>(out, merged.width)) {
        kernel = reduce_wide<lanes<most>, Items, Reducer, Out>;
        packs /= most;
      }
    }
    call.launch(kernel, capped_product(pieces, packs), items, job);
  } else {
    call.launch(reduce_narrow<Items, Reducer, Out>, capped_product(pieces, warp_size), items, job, team_shift);
  }
  gpu::join_chunks(call, job);
}

template <class Items, class Groups, class Reducer, class Out>
void reduce_groups(context& call, const problem& task, const Items& items, grouper<Groups>& groups,
                   const Reducer& reducer, const Out& out) {
  if (task.merged.is_empty() || task.how.groups == 0) {
    groups.check();
    return;
  }
  if (traits_of<Reducer>::uses_values && task.how.items > 0) gpu::check_memory(call, "items", items);
  gpu::check_memory(call, "out", out);

  using form = atomic_form_t<Reducer>;
  if constexpr (grouper<Groups>::is_unsorted && !std::is_void_v<form>) {
    if (prefers_atomics<form>(task)) {
      gpu::reduce_atomically<form>(call, task, items, groups.source(), groups.log(), reducer, out);
      return;
    }
  }
  gpu::reduce_along(call, task, items, groups.route(), reducer, out);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
