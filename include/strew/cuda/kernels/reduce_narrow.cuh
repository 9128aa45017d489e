// Reduces narrow rows along the path.
//
// A warp takes one chunk, a tile at a time, in teams with a lane for each column. It reads neighbouring rows into
// shared memory. There each team folds a run of consecutive steps, and one scan by shuffles joins the groups that cross
// runs. The results then leave for neighbouring rows of out. The earlier operand is always on the left.
//
// Weight sets take turns within a tile. Team p keeps the state that set p carries to the next tile, so more sets
// need no more registers.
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
  constexpr size_t staged = sizeof(row_ref_t<in_batch_t<Items>>) + sizeof(loaded_t<in_batch_t<Items>, 1>);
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
 public:
  /// Loads a tile that has `count` of the chunk's items, from `first` on.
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
    for (int s = 0; s < Run; ++s) refs_[s] = items.look_up(positions_[s], is_present_[s]);
#pragma unroll
    for (int s = 0; s < Run; ++s) {
      if (is_present_[s]) loads_[s] = gpu::load_columns<1>(items, refs_[s], teams.column);
    }
  }

  /// Replaces the items' weights by those of a later set.
  template <class Source>
  STREW_DETAIL_DEVICE void take_weights(const Source& source, int set) {
#pragma unroll
    for (int s = 0; s < Run; ++s) {
      if (is_present_[s]) refs_[s].weight = source.later_weight_of(positions_[s], set);
    }
  }

  template <class Reducer>
  STREW_DETAIL_DEVICE counted<state_t<Reducer>> lifted(const Rows& items, const Reducer& reducer, int s) const {
    if (!is_present_[s]) return {reducer.identity(), 0};
    return {detail::lift(reducer, gpu::values_of<1>(items, refs_[s], loads_[s]).at[0], positions_[s]), 1};
  }

 private:
  bool is_present_[Run];
  int64_t positions_[Run];
  row_ref_t<Rows> refs_[Run];
  loaded_t<Rows, 1> loads_[Run];
};

/// The blocks of an SM, for launch bounds. Left to itself, ptxas would keep so much of a tile's addressing in registers
/// that only one block fits on an SM. A run of 8-byte loads leaves no room for a third.
template <int Sets, class Items, class Reducer>
STREW_HOST_DEVICE constexpr int resident_narrow_blocks() {
  constexpr size_t state_bytes = sizeof(state_t<Reducer>);
  constexpr size_t load_bytes = sizeof(loaded_t<in_batch_t<Items>, 1>);
  if (is_strided<in_batch_t<Items>> && load_bytes <= sizeof(float) && state_bytes <= sizeof(double)) {
    return light_blocks;
  }
  return Sets == 1 && state_bytes <= most_tile_bytes / 4 ? 2 : 1;
}

template <int Sets, class Items, class Reducer, class Out>
__global__ __launch_bounds__(block_size, (resident_narrow_blocks<Sets, Items, Reducer>())) void reduce_narrow(
    Items all_items, chunked_job<Reducer, Out> job, set_bundles bundles, int team_shift) {
  using state = state_t<Reducer>;
  constexpr int run = run_steps<Items, state>();
  static_assert(narrow_rounds <= warp_size && narrow_rounds * (warp_size / wide_row) % checkpoint_steps == 0);
  static_assert(narrow_rounds % run == 0 && word_steps % run == 0);
  __shared__ tile<state, run> tiles[block_size / warp_size];
  const Reducer& reducer = job.reducer;

  const int64_t piece = thread_index() / warp_size;
  if (piece >= bundles.batches * job.open.chunks || job.path.abort.is_set()) return;
  const auto [bundle, chunk_index] = split_index(piece, bundles.batches, job.open.chunks);
  const auto [batch, sets] = Sets == 1 ? set_bundle{bundle, 1} : bundles[bundle];
  const batch_index index = job.merged.locate(batch);
  const auto items = all_items[index];
  [[maybe_unused]] const weight_set_source<in_batch_t<Items>, Sets> source(all_items, index, bundles, sets);
  const auto out = job.out[index];
  const path_line line = job.path[job.line_of_batch.offset(index)];

  const column_teams teams(team_shift);
  tile<state, run>& slots = tiles[threadIdx.x / warp_size];
  const bool has_column = teams.column < job.merged.width;
  const path_chunk chunk(job.path, line, chunk_index, job.chunk_steps);
  const chunk_words words(chunk);

  int passed = 0;  // The chunk's boundaries before this tile
  counted<state> carried{reducer.identity(), 0};
  for (int step = 0; step < chunk.steps; step += teams.count * run) {
    const chunk_words::stretch own = words.from(step + teams.own * run);
    const lane_mask boundaries = own.boundaries & low_bits(run);
    const int results = teams.from(teams.count - 1, own.before + __popc(boundaries)) - passed;
    const int tile_items = teams.count * run - results;
    const int earlier = own.before - passed;
    tile_loads<in_batch_t<Items>, run> loaded(items, line, chunk, teams, step - passed, has_column ? tile_items : 0);

#pragma unroll 1
    for (int p = 0; p < sets; ++p) {
      if constexpr (Sets > 1) {
        if (p > 0) loaded.take_weights(source, p);
      }
      __syncwarp();
#pragma unroll
      for (int s = 0; s < run; ++s) slots.template set_own<Items::is_indirect>(s, loaded.lifted(items, reducer, s));
      __syncwarp();
      const counted<state> open =
          gpu::fold_tile<Items::is_indirect>(reducer, slots, teams, Sets == 1 ? carried : teams.from(p, carried),
                                             boundaries, teams.own * run - earlier, tile_items + earlier);
      if (Sets == 1 || teams.own == p) carried = open;
      __syncwarp();

#pragma unroll 1
      for (int k = teams.own; k < results && has_column; k += teams.count) {
        const auto [total, count] = slots.get(teams.place_in(tile_items + k));
        if (passed + k == 0) {
          job.open.set_head(batch + p * bundles.set_batches, chunk_index, teams.column, pack<state, 1>(total), count);
        } else {
          gpu::writer_of_set<Sets>(out, job.out, bundles, p)
              .write(reducer, total, count, chunk.first_group + (passed + k), teams.column);
        }
      }
    }
    passed += results;
  }
  if (teams.own < sets && has_column) {
    job.open.set_tail(batch + teams.own * bundles.set_batches, chunk_index, teams.column, pack<state, 1>(carried.state),
                      {carried.count, passed > 0});
  }
}

template <class Items, class Reducer, class Out>
void reduce_narrow_rows(const context& ctx, const Items& items, int64_t sets, const chunked_job<Reducer, Out>& job,
                        int team_shift) {
  const set_bundles bundles =
      bundle_weight_sets(job.merged, sets, least(most_weight_sets<Items>, warp_size >> team_shift));
  const int64_t warps = capped_product(bundles.batches, job.open.chunks);
  auto* kernel = reduce_narrow<1, Items, Reducer, Out>;
  if (sets > 1) kernel = reduce_narrow<most_weight_sets<Items>, Items, Reducer, Out>;
  ctx.launch(kernel, capped_product(warps, warp_size), items, job, bundles, team_shift);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
