// Scans along the path, in an order that the shapes alone fix.
//
// A warp takes some columns of one chunk, in rounds in which each of its teams takes a step. A first kernel finds each
// chunk's *tail*, the state of the group that is open at its end, and so reads only that group's items. The tails are
// then scanned in the same way, level by level, and a last kernel starts each chunk from the scan of those before it.
// Only the thread that writes an element reads the item's own there, so `out` may be one of the inputs.
#pragma once

#include "reduce.cuh"
#include "scan_tails.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

template <class Reducer, class Out>
struct scan_job {
  Reducer reducer;
  Out out;
  typename plain_t<decltype(at<0>(out.outputs))>::value_type zero;
  bool is_exclusive;
  layout merged;
  merge_path path;
  addressing line_of_batch;
  int team_shift;
  int64_t strips;  // Of a batch: each has a team's columns
  int chunk_steps;
  scan_tails<state_t<Reducer>> tails;
};

/// Neighbouring warps take neighbouring strips of one chunk.
template <class Items, class Reducer, class Out>
STREW_DETAIL_ROOMY_KERNEL void sweep_items(Items all_items, scan_job<Reducer, Out> job, sweep direction) {
  using state = state_t<Reducer>;
  using rows = in_batch_t<Items>;
  static_cast<void>(&reduction_needs_device_code<Items, Reducer, Out>);
  const int64_t warp = thread_index() / warp_size;
  const int64_t chunks = job.tails.length;
  if (warp >= job.merged.batches * chunks * job.strips || job.path.abort.is_set()) return;
  const auto [batch, chunk] = split_index(warp / job.strips, job.merged.batches, chunks);
  const column_teams teams(job.team_shift);
  const int64_t column = warp % job.strips * teams.size() + teams.column;
  const bool has_column = column < job.merged.width;
  const batch_index index = job.merged.locate(batch);
  const rows items = all_items[index];
  const auto out = job.out[index];
  const path_line line = job.path[job.line_of_batch.offset(index)];
  const Reducer& reducer = job.reducer;

  const int64_t tail = (batch * job.merged.width + column) * chunks + chunk;
  const bool has_carry = direction == sweep::down && chunk > 0 && has_column;
  state open = has_carry ? job.tails.states[tail] : reducer.identity();
  int64_t open_items = has_carry ? job.tails.tallies[tail] / 2 : 0;
  bool has_boundary = false;

  const int64_t last = least((chunk + 1) * job.chunk_steps, job.path.steps);
  const int64_t last_group = line[last - 1].group;
  const int stride = staged_loads * teams.count;
  for (int64_t first = chunk * job.chunk_steps; first < last; first += stride) {
    // A tail is decided from the last boundary on.
    if (direction == sweep::up && first + stride < last && line[first + stride].group < last_group) continue;
    int64_t positions[staged_loads];
    bool is_boundary[staged_loads], is_item[staged_loads], is_present[staged_loads];
    row_ref_t<rows> refs[staged_loads];
    loaded_t<rows, 1> loads[staged_loads];
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      const int64_t k = first + s * teams.count + teams.own;
      const path_step step = line[least(k, last - 1)];
      positions[s] = step.item;
      is_boundary[s] = both(k < last, step.is_boundary);
      is_item[s] = both(k < last, !step.is_boundary);
      is_present[s] = both(is_item[s], both(step.group >= 0, step.group < job.path.groups));
    }
    line.permute(positions, is_item);
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) refs[s] = items.look_up(positions[s], is_present[s]);
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      if (has_column && is_present[s]) loads[s] = gpu::load_columns<1>(items, refs[s], column);
    }
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      state own = reducer.identity();
      if (has_column && is_present[s])
        own = detail::lift(reducer, gpu::values_of<1>(items, refs[s], loads[s]).at[0], positions[s]);
      const scan_round round(teams, is_boundary[s]);
      const auto append = [&](const state& a, const state& b) -> state { return detail::append(reducer, a, b); };
      const state shown = round.scan(own, open, append, job.is_exclusive);
      int64_t count = 1;
      if constexpr (traits_of<Reducer>::needs_count)
        count = round.count(is_present[s], open_items) - (job.is_exclusive ? 1 : 0);
      has_boundary = has_boundary || round.has_restart();
      if (direction == sweep::up || !has_column || !is_item[s]) continue;
      if (is_present[s]) {
        out.template store<one_lane<>>(reducer, shown, count, positions[s], column);
      } else {
        at<0>(out.outputs)[positions[s]].template store<one_lane<>>(column, job.zero);
      }
    }
  }
  if (direction == sweep::up && has_column && teams.own == 0) job.tails.store(tail, open, open_items, has_boundary);
}

/// The steps of a chunk: see shortest_scan_chunk.
inline int scan_chunk_steps(const layout& merged, int64_t path_steps, int teams) {
  const int64_t elements = capped_product(capped_product(merged.batches, merged.width), path_steps);
  int rounds = shortest_scan_chunk;
  while (rounds < longest_scan_chunk && elements / (2 * rounds) >= fewest_elements_in_flight) rounds *= 2;
  return rounds * teams;
}

template <bool MayBeUnsorted, class Items, class Reducer, class Output>
void scan_groups(context& ctx, const problem& call, const Items& items, const any_groups& groups,
                 const Reducer& reducer, const writer<Output>& out, scan_kind kind) {
  const layout& merged = call.merged;
  if (merged.is_empty() || call.grouped.items == 0) return groups.check_later();
  const auto rows = gpu::rows_for<Reducer>(ctx, items, merged);
  gpu::check_item_iterator(ctx, rows);
  gpu::check_memory(ctx, call.asked.out_name, out);

  const merge_path path = with_abort(gpu::trace<MayBeUnsorted>(ctx, groups, ctx.scratch), groups);
  const int team_shift = team_shift_for(least<int64_t>(merged.full_width, warp_size));
  const int chunk_steps = scan_chunk_steps(merged, path.steps, warp_size >> team_shift);
  const int64_t lines = merged.batches * merged.width;
  const scan_job<Reducer, writer<Output>> job{
      reducer,
      out,
      {},
      kind == scan_kind::exclusive,
      merged,
      path,
      lines_of_batches(call),
      team_shift,
      divide_up(merged.width, int64_t{1} << team_shift),
      chunk_steps,
      scan_tails<state_t<Reducer>>::take(ctx.scratch, lines, divide_up(path.steps, chunk_steps))};
  const auto launch = [&](sweep direction) {
    const int64_t warps = capped_product(merged.batches * job.strips, job.tails.length);
    ctx.launch(sweep_items<plain_t<decltype(rows)>, Reducer, writer<Output>>, capped_product(warps, warp_size), rows,
               job, direction);
  };
  if (job.tails.length > 1) {
    launch(sweep::up);
    gpu::scan_levels(ctx, reducer, job.tails, lines, path.abort);
  }
  launch(sweep::down);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
