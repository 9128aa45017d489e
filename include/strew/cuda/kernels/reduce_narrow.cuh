// Reduces narrow rows along the path.
//
// A warp takes one chunk, a tile at a time, in teams with a lane for each column. It reads neighbouring rows into
// shared memory. There each team folds a run of consecutive steps, and one scan by shuffles joins the groups that cross
// runs. The results then leave for neighbouring rows of out. The earlier operand is always on the left.
//
// Planes (weight_sets.cuh) take turns within a tile. Team p keeps what plane p carries to the next, so that they cost
// no registers for states.
#pragma once

#include "carries.cuh"
#include "tile.cuh"
#include "weight_sets.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

inline int narrow_chunk_steps(int team_shift) { return narrow_rounds * (warp_size >> team_shift); }

/// The steps of a team in a tile: as many as shared memory has states for, and registers have loads.
template <class Items, class State>
STREW_HOST_DEVICE constexpr int run_steps() {
  using read = reader<in_batch_t<Items>>;
  constexpr size_t staged = sizeof(typename read::ticket) + sizeof(typename read::template loaded<1>);
  size_t steps = longest_run;
  while (steps > 1 && (!tile_fits<State>(steps) || steps * staged > most_staged_bytes)) steps /= 2;
  return static_cast<int>(steps);
}

/// The words of a chunk, one in each lane.
class chunk_words {
 public:
  struct stretch {
    lane_mask boundaries;  // From a step to the end of its word
    int before;            // The chunk's boundaries before that step
  };

  STREW_DETAIL_DEVICE explicit chunk_words(const path_chunk& chunk)
      : word_(lane_index() * word_steps < chunk.steps ? chunk.words[lane_index()] : 0) {
    before_ = sum_before(__popc(word_));
  }

  STREW_DETAIL_DEVICE stretch from(int step) const {
    const lane_mask word = gpu::shuffle(word_, step / word_steps);
    const int bit = step % word_steps;
    return {word >> bit, gpu::shuffle(before_, step / word_steps) + __popc(word & low_bits(bit))};
  }

 private:
  lane_mask word_;
  int before_;
};

/// What a lane loads of a tile: its column of one item in each of `Run` rounds.
template <class Rows, int Run>
class tile_loads {
  using read = reader<Rows>;

 public:
  /// The tile has `count` of the chunk's items, from `first` on.
  STREW_DETAIL_DEVICE tile_loads(const Rows& items, const path_line& line, const path_chunk& chunk,
                                 const column_teams& teams, int first, int count) {
    // Counted in lanes rather than in items, rounds are a constant apart.
    const int begin = greatest(chunk.grouped_begin - first, 0) * teams.size();
    const int end = greatest(least(chunk.grouped_end - first, count) * teams.size(), begin);
#pragma unroll
    for (int s = 0; s < Run; ++s) {
      is_present_[s] = is_between(s * warp_size + lane_index(), begin, end);
      positions_[s] = s == 0 ? chunk.first_item + (first + teams.own) : positions_[s - 1] + teams.count;
    }
    line.permute(positions_, is_present_);
#pragma unroll
    for (int s = 0; s < Run; ++s) tickets_[s] = read::look_up(items, positions_[s], is_present_[s]);
#pragma unroll
    for (int s = 0; s < Run; ++s) {
      if (is_present_[s]) loads_[s] = read::template load<1>(items, tickets_[s], teams.column);
    }
  }

  /// Of a plane after the first.
  template <class Source>
  STREW_DETAIL_DEVICE void take_weights(const Source& source, int plane) {
#pragma unroll
    for (int s = 0; s < Run; ++s) {
      if (is_present_[s]) tickets_[s].weight = source.later_weight_of(positions_[s], plane);
    }
  }

  template <class Reducer>
  STREW_DETAIL_DEVICE counted<state_t<Reducer>> lifted(const Rows& items, const Reducer& reducer, int s) const {
    if (!is_present_[s]) return {reducer.identity(), 0};
    return {detail::lift(reducer, read::template values<1>(items, tickets_[s], loads_[s]).at[0], positions_[s]), 1};
  }

 private:
  bool is_present_[Run];
  int64_t positions_[Run];
  typename read::ticket tickets_[Run];
  typename read::template loaded<1> loads_[Run];
};

/// Left to itself, ptxas would keep so much of a tile's addressing in registers that only one block fits on an SM.
/// A run of 8-byte loads leaves no room for a third.
template <int Planes, class Items, class Reducer>
STREW_HOST_DEVICE constexpr int resident_narrow_blocks() {
  constexpr size_t state_bytes = sizeof(state_t<Reducer>);
  constexpr size_t load_bytes = sizeof(typename reader<in_batch_t<Items>>::template loaded<1>);
  if (is_strided<in_batch_t<Items>> && load_bytes <= sizeof(float) && state_bytes <= sizeof(double)) {
    return light_blocks;
  }
  return Planes == 1 && state_bytes <= most_tile_bytes / 4 ? 2 : 1;
}

template <int Planes, class Items, class Reducer, class Out>
__global__ __launch_bounds__(block_size, (resident_narrow_blocks<Planes, Items, Reducer>())) void reduce_narrow(
    Items all_items, chunked_job<Reducer, Out> job, plane_sets sets, int team_shift) {
  using state = state_t<Reducer>;
  constexpr int run = run_steps<Items, state>();
  static_assert(narrow_rounds <= warp_size && narrow_rounds * (warp_size / wide_row) % milestone_steps == 0);
  static_assert(narrow_rounds % run == 0 && word_steps % run == 0);
  __shared__ tile<state, run> tiles[block_size / warp_size];
  const Reducer& reducer = job.reducer;

  const int64_t piece = thread_index() / warp_size;
  if (piece >= sets.batches * job.open.chunks || job.route.entry.is_shut()) return;
  const auto [set, chunk] = split_index(piece, sets.batches, job.open.chunks);
  const auto [batch, planes] = Planes == 1 ? plane_set{set, 1} : sets[set];
  const batch_index index = job.merged.locate(batch);
  const auto items = all_items[index];
  [[maybe_unused]] const plane_source<in_batch_t<Items>, Planes> source(all_items, index, sets, planes);
  const auto out = job.out[index];
  const path_line line = job.route[job.line_of_batch.offset(index)];

  const column_teams teams(team_shift);
  tile<state, run>& slots = tiles[threadIdx.x / warp_size];
  const bool has_column = teams.column < job.merged.width;
  const path_chunk leg(job.route, line, chunk, job.chunk_steps);
  const chunk_words words(leg);

  int passed = 0;  // The chunk's boundaries before this tile
  counted<state> carried{reducer.identity(), 0};
  for (int step = 0; step < leg.steps; step += teams.count * run) {
    const chunk_words::stretch own = words.from(step + teams.own * run);
    const lane_mask boundaries = own.boundaries & low_bits(run);
    const int results = teams.from(teams.count - 1, own.before + __popc(boundaries)) - passed;
    const int tile_items = teams.count * run - results;
    const int earlier = own.before - passed;
    tile_loads<in_batch_t<Items>, run> loaded(items, line, leg, teams, step - passed, has_column ? tile_items : 0);

#pragma unroll 1
    for (int p = 0; p < planes; ++p) {
      if constexpr (Planes > 1) {
        if (p > 0) loaded.take_weights(source, p);
      }
      __syncwarp();
#pragma unroll
      for (int s = 0; s < run; ++s) slots.template set_own<Items::is_indirect>(s, loaded.lifted(items, reducer, s));
      __syncwarp();
      const counted<state> open =
          gpu::fold_tile<Items::is_indirect>(reducer, slots, teams, Planes == 1 ? carried : teams.from(p, carried),
                                             boundaries, teams.own * run - earlier, tile_items + earlier);
      if (Planes == 1 || teams.own == p) carried = open;
      __syncwarp();

#pragma unroll 1
      for (int k = teams.own; k < results && has_column; k += teams.count) {
        const auto [total, count] = slots.get(teams.place_in(tile_items + k));
        if (passed + k == 0) {
          job.open.set_head(batch + p * sets.plane_batches, chunk, teams.column, pack<state, 1>(total), count);
        } else {
          gpu::writer_of_plane<Planes>(out, job.out, sets, p)
              .write(reducer, total, count, leg.first_group + (passed + k), teams.column);
        }
      }
    }
    passed += results;
  }
  if (teams.own < planes && has_column) {
    job.open.set_tail(batch + teams.own * sets.plane_batches, chunk, teams.column, pack<state, 1>(carried.state),
                      {carried.count, passed > 0});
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
