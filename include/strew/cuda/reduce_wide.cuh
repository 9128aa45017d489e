// Reduces wide rows along the path.
//
// A thread takes one pack of columns through one chunk, and neighbouring threads take neighbouring packs, so a warp
// reads whole rows. Each column is folded from left to right, which is why the width of the packs, and with it the
// alignment, cannot change a bit. Loads run ahead of the fold, across the ends of groups.
#pragma once

#include "carries.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

inline int wide_chunk_steps(const layout& merged, const path& route) {
  const int64_t elements = capped_product(capped_product(merged.batches, merged.width), route.steps());
  int steps = shortest_wide_chunk;
  while (steps < longest_wide_chunk && elements / (2 * steps) >= elements_in_flight) steps *= 2;
  return steps;
}

template <class Lanes, class Items, class Reducer, class Out>
STREW_DETAIL_KERNEL void reduce_wide(Items all_items, chunked_job<Reducer, Out> job) {
  static_assert(word_steps % staged_loads == 0 && shortest_wide_chunk % milestone_steps == 0);
  using states = typename Lanes::template of<state_t<Reducer>>;
  const Reducer& reducer = job.reducer;

  const int64_t packs = job.merged.width / Lanes::count;
  const int64_t piece = thread_index() / packs;
  const int64_t column = thread_index() % packs * Lanes::count;
  if (piece >= job.merged.batches * job.open.chunks || job.route.entry.is_shut()) return;
  const auto [batch, chunk] = split_index(piece, job.merged.batches, job.open.chunks);
  const batch_index index = job.merged.locate(batch);
  const auto items = all_items[index];
  const auto out = job.out[index];
  const path_line line = job.route[job.line_of_batch.offset(index)];

  const int64_t first_step = chunk * job.chunk_steps;
  const auto steps = static_cast<int>(least<int64_t>(job.chunk_steps, job.route.steps() - first_step));
  const int64_t first_group = line.group_at(first_step);
  int64_t group = first_group;
  int64_t item = first_step - first_group - 1;
  states state(reducer.identity());
  int32_t count = 0;
  lane_mask boundaries = 0;

  for (int step = 0; step < steps; step += staged_loads) {
    if (step % word_steps == 0) boundaries = line.words[(first_step + step) / word_steps];

    lane_mask present = 0;
    int64_t positions[staged_loads] = {};
    decltype(items[0].template load<Lanes>(0)) values[staged_loads];
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      if ((boundaries >> s & 1) != 0) continue;
      if (in_range(group + __popc(boundaries & ((1U << s) - 1)), job.route.groups)) {
        present |= 1U << s;
        positions[s] = line.position(item);
      }
      ++item;
    }
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      if ((present >> s & 1) != 0) values[s] = items[positions[s]].template load<Lanes>(column);
    }

#pragma unroll 1
    for (int s = 0; s < staged_loads; ++s, present >>= 1, boundaries >>= 1) {
      if ((present & 1) != 0) {
#pragma unroll
        for (int k = 0; k < Lanes::count; ++k) {
          state.at[k] = detail::append(reducer, state.at[k], detail::lift(reducer, values[0].at[k], positions[0]));
        }
        ++count;
      } else if ((boundaries & 1) != 0) {
        if (group == first_group) {
          job.open.set_head(batch, chunk, column, state, count);
        } else {
          gpu::write_pack(out, reducer, state, count, group, column);
        }
        ++group;
        state = states(reducer.identity());
        count = 0;
      }
      gpu::shift_down(values);
      gpu::shift_down(positions);
    }
  }
  job.open.set_tail(batch, chunk, column, state, {count, group != first_group});
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
