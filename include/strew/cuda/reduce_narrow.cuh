// Reduces narrow rows along the path.
//
// A warp takes one chunk, in rounds. In a round, a team of lanes takes one step, a lane for each column, so that the
// warp reads and writes neighbouring rows. A scan by shuffles, which the path's bits keep from crossing a boundary,
// brings each group's total to the team that holds its end. The earlier operand is always on the left.
//
// Planes (planes.cuh) take turns within a round. Team p keeps what plane p carries to the next, so that they cost no
// registers for states.
#pragma once

#include "carries.cuh"
#include "device_code.cuh"
#include "planes.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The log2 of the lanes in a team.
inline int team_shift_for(int64_t full_width) {
  int shift = 0;
  while (full_width > int64_t{1} << shift) ++shift;
  return shift;
}

inline int narrow_chunk_steps(int team_shift) { return narrow_rounds * (warp_size >> team_shift); }

/// Gives each lane the fold of its column, over the teams from `first_lane` on up to its own.
template <class Reducer, class State>
STREW_DETAIL_DEVICE State scan_teams(const Reducer& reducer, State state, int team_shift, int first_lane) {
  const int lane = lane_index();
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    if (distance < wide_row && distance >> team_shift == 0) continue;
    const State earlier = gpu::shuffle(state, lane - distance);
    if (lane - distance >= first_lane) state = reducer.combine(earlier, state);
  }
  return state;
}

/// Left to itself, which is 0, ptxas takes local memory to fit a fourth block of the lightest kernels on an SM.
template <class Items, class Reducer>
inline constexpr int resident_narrow_blocks = is_strided<in_batch_t<Items>> && sizeof(state_t<Reducer>) <= 4
                                                  ? 3
                                                  : resident_blocks<Items>;

template <int Planes, class Items, class Reducer, class Out>
__global__ __launch_bounds__(block_size, (resident_narrow_blocks<Items, Reducer>)) void reduce_narrow(
    Items all_items, chunked_job<Reducer, Out> job, plane_sets sets, int team_shift) {
  static_assert(narrow_rounds <= warp_size && narrow_rounds * (warp_size / wide_row) % milestone_steps == 0);
  static_cast<void>(&reduction_needs_device_code<Items, Reducer, Out>);
  using states = pack<state_t<Reducer>, 1>;
  using source_type = plane_source<in_batch_t<Items>, Planes>;
  const Reducer& reducer = job.reducer;

  const int64_t piece = thread_index() / warp_size;
  if (piece >= sets.batches * job.open.chunks || job.route.entry.is_shut()) return;
  const auto [set, chunk] = split_index(piece, sets.batches, job.open.chunks);
  const auto [batch, planes] = Planes == 1 ? plane_set{set, 1} : sets[set];
  const batch_index index = job.merged.locate(batch);
  const auto items = all_items[index];
  using read = reader<plain_t<decltype(items)>>;
  [[maybe_unused]] const source_type source(all_items, index, sets, planes);
  const auto out = job.out[index];
  const path_line line = job.route[job.line_of_batch.offset(index)];

  const int lane = lane_index();
  const int teams = warp_size >> team_shift;
  const int team = lane >> team_shift;
  const int column = lane - (team << team_shift);
  const bool has_column = column < job.merged.width;

  const int64_t first_step = chunk * job.chunk_steps;
  const auto steps = static_cast<int>(least<int64_t>(job.chunk_steps, job.route.steps() - first_step));
  const int64_t first_group = line.group_at(first_step);
  const int64_t first_item = first_step - first_group - 1;
  const lane_mask word = lane * word_steps < steps ? line.words[first_step / word_steps + lane] : 0;

  int passed = 0;  // The chunk's boundaries before this round
  state_t<Reducer> carried = reducer.identity();
  int32_t carried_count = 0;

  for (int stage = 0; stage < steps; stage += staged_loads * teams) {
    lane_mask boundaries[staged_loads];
    int64_t positions[staged_loads];  // -1 where there is no item
    typename read::ticket tickets[staged_loads];
    typename read::template loaded<1> loads[staged_loads];
    int ahead = passed;
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      const int step = stage + s * teams;
      boundaries[s] = __shfl_sync(all_lanes, word, step / word_steps) >> (step % word_steps) & low_bits(teams);
      const int before = ahead + __popc(boundaries[s] & low_bits(team));
      const bool is_item = (boundaries[s] >> team & 1) == 0 && in_range(first_group + before, job.route.groups);
      positions[s] = is_item && has_column ? line.position(first_item + (step + team - before)) : -1;
      ahead += __popc(boundaries[s]);
    }
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      bool is_present = positions[s] >= 0;
      tickets[s] = read::look_up(items, positions[s], is_present);
      if (!is_present) positions[s] = -1;
    }
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      if (positions[s] >= 0) loads[s] = read::template load<1>(items, tickets[s], column);
    }

#pragma unroll 1
    for (int s = 0; s < staged_loads; ++s) {
      const bool is_present = positions[0] >= 0;
      const lane_mask present = __ballot_sync(all_lanes, is_present && column == 0);
      const lane_mask earlier = boundaries[0] & low_bits(team);
      const int first_lane = bit_width(earlier) << team_shift;
      const bool is_boundary = (boundaries[0] >> team & 1) != 0;
      [[maybe_unused]] typename source_type::weights weights;
      if constexpr (Planes > 1) {
        if (is_present) weights = source.later_weights_of(positions[0]);
      }

#pragma unroll 1
      for (int p = 0; p < planes; ++p) {
        state_t<Reducer> state =
            is_present
                ? detail::lift(reducer, read::template values<1>(items, tickets[0], loads[0]).at[0], positions[0])
                : reducer.identity();
        state = gpu::scan_teams(reducer, state, team_shift, first_lane);
        const state_t<Reducer> open = Planes == 1 ? carried : gpu::shuffle(carried, (p << team_shift) + column);
        if (earlier == 0) state = reducer.combine(open, state);

        if (is_boundary && has_column) {
          const int32_t count =
              __popc(present & low_bits(lane) & ~low_bits(first_lane)) + (earlier == 0 ? carried_count : 0);
          const int before = passed + __popc(earlier);
          if (before == 0) {
            job.open.set_head(batch + p * sets.plane_batches, chunk, column, states(state), count);
          } else {
            gpu::writer_of_plane<Planes>(out, job.out, sets, p)
                .write(reducer, state, count, first_group + before, column);
          }
        }

        state = gpu::shuffle(is_boundary ? reducer.identity() : state, ((teams - 1) << team_shift) + column);
        if (Planes == 1 || team == p) carried = state;
        if constexpr (Planes > 1) {
          gpu::shift_down(weights.at);
          tickets[0].weight = weights.at[0];
        }
      }

      if (boundaries[0] != 0) carried_count = 0;
      carried_count += __popc(present & ~low_bits(bit_width(boundaries[0]) << team_shift));
      passed += __popc(boundaries[0]);
      gpu::shift_down(boundaries);
      gpu::shift_down(positions);
      gpu::shift_down(tickets);
      gpu::shift_down(loads);
    }
  }
  if (team < planes && has_column) {
    job.open.set_tail(batch + team * sets.plane_batches, chunk, column, states(carried), {carried_count, passed > 0});
  }
}

template <class Items, class Reducer, class Out>
void reduce_narrow_rows(const context& call, const Items& items, int64_t planes, const chunked_job<Reducer, Out>& job,
                        int team_shift) {
  const plane_sets sets = make_plane_sets(job.merged, planes, least(most_planes<Items>, warp_size >> team_shift));
  const int64_t warps = capped_product(sets.batches, job.open.chunks);
  auto* kernel = reduce_narrow<1, Items, Reducer, Out>;
  if (planes > 1) kernel = reduce_narrow<most_planes<Items>, Items, Reducer, Out>;
  call.launch(kernel, capped_product(warps, warp_size), items, job, sets, team_shift);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
