// Reduces narrow rows along the path.
//
// A warp takes one chunk, a tile at a time, in teams with a lane for each column. It reads neighbouring rows into
// shared memory (tile_loaders.cuh). There each team folds a run of consecutive steps, and one scan by shuffles joins
// the groups that cross runs. The results then leave for neighbouring rows of out. The earlier operand is always on the
// left. A block has all chunks under a node, which it joins at the end (join.cuh).
//
// Weight sets take turns within a tile. Team p keeps the state that set p carries to the next tile, so more sets
// need no more registers.
#pragma once

#include "join.cuh"
#include "tile_loaders.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

inline constexpr int narrow_fan = block_size / warp_size;

/// The steps in a chunk, which are whole tiles: see longest_narrow_chunk.
template <class Items, class State>
int narrow_chunk_steps(const layout& merged, int64_t path_steps) {
  constexpr int run = run_length<Items, State>();
  const int tile_steps = run * (warp_size >> team_shift_for(merged.full_width));
  const int64_t tiles = capped_product(merged.batches * merged.width / merged.full_width, path_steps / tile_steps);
  const int64_t fewest = divide_up(gpu::outweighing_steps<Items>(sizeof(State)) / 2, tile_steps);
  const int64_t wanted = greatest(least<int64_t>(tiles / narrow_chunks_in_flight, longest_narrow_chunk), fewest);
  return tile_steps * static_cast<int>(clamp<int64_t>(wanted, 1, greatest(longest_narrow_chunk, warp_size / run)));
}

/// The part of the path that has a run of a chunk. It is loaded a tile before it is read.
template <int Run>
class run_bits {
 public:
  /// Moves on to the run from `step` on, which may be past the chunk's end. Short tiles often stay in the same word.
  STREW_DETAIL_DEVICE void move_to(const path_chunk& chunk, int step) {
    const unsigned before = bit_;
    bit_ = chunk.first_bit + static_cast<unsigned>(step);
    const path_word* const word = chunk.words + bit_ / word_steps;
    if (step >= chunk.steps) {
      word_ = {0, chunk.first_group + (chunk.steps - chunk.items)};
    } else if ((bit_ ^ before) >= word_steps) {
      word_ = *word;
    }
    later_ = 0;
    if (word_steps - static_cast<int>(in_word()) < least(chunk.steps - step, Run))
      later_ = static_cast<lane_mask>(word[1].bits);
  }

  STREW_DETAIL_DEVICE lane_mask boundaries() const {
    return static_cast<lane_mask>(word_.bits >> in_word() | uint64_t{later_} << 1 << (word_steps - 1 - in_word())) &
           ((1U << Run) - 1);
  }

  STREW_DETAIL_DEVICE int64_t first_group() const { return word_.group_at(in_word()); }

 private:
  STREW_DETAIL_DEVICE unsigned in_word() const { return bit_ % word_steps; }

  unsigned bit_ = ~0U;  // Counted from the chunk's first word
  path_word word_ = {};
  lane_mask later_ = 0;
};

/// The blocks of an SM, for launch bounds. Left to itself, ptxas would keep so much of a tile's addressing in registers
/// that only one fits.
template <int Sets, class Reducer>
inline constexpr int resident_narrow_blocks = Sets == 1 && sizeof(state_t<Reducer>) <= most_state_bytes / 4
                                                  ? narrow_blocks
                                                  : 1;

/// Folds one chunk. Writes the groups that lie within it, stores its heads and tails, and leaves its tally in `own`.
template <int Sets, class Items, class Reducer, class Out, int Run>
STREW_DETAIL_DEVICE void fold_narrow_chunk(const Items& all_items, const chunked_job<Reducer, Out>& job,
                                           const set_bundles& bundles, const set_bundle& bundle, int leaf,
                                           const column_teams& teams, tile<state_t<Reducer>, Run>& shared, tally& own) {
  using state = state_t<Reducer>;
  using rows = in_batch_t<Items>;
  const typename tile<state, Run>::slot slots{shared.words};
  constexpr int rounds = least(slots_for(Run), int{staged_elements});
  const Reducer& reducer = job.reducer;

  const int sets = Sets == 1 ? 1 : bundle.sets;
  const batch_index index = job.merged.locate(bundle.batch);
  const rows items = all_items[index];
  [[maybe_unused]] const weight_set_source<rows, Sets> source(all_items, index, bundles, sets);
  const auto out = job.out[index];
  const path_line line = job.path[job.line_of_batch.offset(index)];
  path_chunk chunk(job.path, line, leaf, job.chunk_steps);
  chunk.steps = computed_once(chunk.steps);
  chunk.first_bit = computed_once(chunk.first_bit);
  const auto width = static_cast<int>(job.merged.width);
  const bool has_column = teams.column < width;
  const int tile_steps = computed_once(teams.count * Run);
  const pack_loader<rows, Reducer, tile<state, Run>> packs(items, job.path, chunk, width);
  const auto leaves_of = [&](int set) {
    return job.open.template at<1>(bundle.batch + set * bundles.set_batches, teams.column).leaves;
  };

  int passed = 0;  // The chunk's boundaries before this tile
  counted<state> carried{reducer.identity(), 0};
  run_bits<Run> next;
  next.move_to(chunk, teams.own * Run);
  for (int step = 0; step < chunk.steps; step += tile_steps) {
    const lane_mask boundaries = next.boundaries();
    const int earlier = static_cast<int>(next.first_group() - chunk.first_group) - passed;
    const int results = gpu::shuffle(earlier + __popc(boundaries), warp_size - 1);
    const int first = step - passed;
    const int count = tile_steps - results;
    next.move_to(chunk, step + tile_steps + teams.own * Run);

    // Folds the tile, whose first element is at slot `skew`, and writes its results.
    const auto fold = [&](int set, int skew) {
      const auto items_at = slots + (skew + teams.column);
      const auto results_at = items_at + count * width;
      __syncwarp();
      const counted<state> open = gpu::fold_tile<Run, Items::is_indirect>(
          reducer, teams, width, Sets == 1 ? carried : teams.from(set, carried), boundaries,
          items_at + (teams.own * Run - earlier) * width, results_at + earlier * width);
      if (Sets == 1 || teams.own == set) carried = open;
      __syncwarp();
#pragma unroll 1
      for (int k = has_column ? teams.own : results; k < results; k += teams.count) {
        const counted<state> total = (results_at + k * width).get();
        if (passed + k == 0) {
          leaves_of(set).heads[leaf].store(pack<state, 1>(total.state));
          if (teams.column == 0) own.head_items = total.count;
        } else {
          gpu::writer_of_set<Sets>(out, job.out, bundles, set)
              .write(reducer, total.state, total.count, chunk.first_group + (passed + k), teams.column);
        }
      }
      __syncwarp();
    };

    const int own_slot = teams.own * width + teams.column;
    if constexpr (Sets > 1) {
      element_loads<rows, rounds> loaded(items, line, chunk, teams, first, has_column ? first + count : 0);
#pragma unroll 1
      for (int p = 0; p < sets; ++p) {
        if (p > 0) loaded.take_weights(source, p);
        if (has_column) loaded.store(items, reducer, slots + own_slot, teams.count * width);
        fold(p, 0);
      }
    } else {
      int skew = 0;
      if (packs.serves()) {
        skew = packs.load(reducer, first * width, count * width, slots);
      } else if (has_column) {
#pragma unroll 1
        for (int row = 0; row < count; row += rounds * teams.count) {
          element_loads<rows, rounds>(items, line, chunk, teams, first + row, first + count)
              .store(items, reducer, slots + (own_slot + row * width), teams.count * width);
        }
      }
      fold(0, skew);
    }
    passed += results;
  }
  if (teams.own < sets && has_column) leaves_of(teams.own).tails[leaf].store(pack<state, 1>(carried.state));
  if (lane_index() == 0) {
    own.head_group = chunk.first_group;
    if (passed == 0) own.head_items = tally::no_head;
    own.tail_items = carried.count;
  }
}

template <int Sets, class Items, class Reducer, class Out>
__global__ __launch_bounds__(block_size, (resident_narrow_blocks<Sets, Reducer>)) void reduce_narrow(
    Items all_items, chunked_job<Reducer, Out> job, set_bundles bundles, int team_shift) {
  using state = state_t<Reducer>;
  __shared__ tile<state, run_length<Items, state>()> tiles[narrow_fan];
  __shared__ tally tallies[narrow_fan];
  if (job.verdicts.stops_block()) return;
  const carry_tree& tree = job.open.tree;

  const auto warp = static_cast<int>(threadIdx.x / warp_size);
  const int child = warp & (tree.fan() - 1);
  const int64_t node = (int64_t{blockIdx.x} * narrow_fan + warp) >> tree.fan_shift;
  const bool is_in_grid = node < bundles.batches * tree.parents;
  const entry_index at = split_index(node, bundles.batches, tree.parents);
  const set_bundle bundle = Sets == 1 ? set_bundle{at.line, 1} : bundles[at.line];
  const auto parent = static_cast<int>(at.k);
  const int leaf = computed_once((parent << tree.fan_shift) + child);
  if (is_in_grid && leaf < tree.chunks) {
    gpu::fold_narrow_chunk<Sets>(all_items, job, bundles, bundle, leaf, column_teams(team_shift), tiles[warp],
                                 tallies[warp]);
  }
  if (tree.chunks == 1) return;
  __syncthreads();

  // The warps of a node have a team for each column of each set.
  const int team = (child * warp_size + lane_index()) >> tree.fan_shift;
  const int set = team >> team_shift;
  const int column = team - (set << team_shift);
  if (!is_in_grid || set >= bundle.sets || column >= job.merged.width) return;
  const int64_t batch = bundle.batch + set * bundles.set_batches;
  const auto out = job.out_of(batch);
  const auto nodes = job.open.template at<1>(batch, column);
  const int first = parent << tree.fan_shift;
  gpu::join_strand(job.reducer, tree, nodes, parent,
                   {nodes.leaves.heads + first, nodes.leaves.tails + first, tallies + (warp - child)},
                   [&](const pack<state, 1>& total, int64_t items, int64_t group) {
                     out.write(job.reducer, total.at[0], items, group, column);
                   });
}

template <class Items, class Reducer, class Out>
void reduce_narrow_rows(const context& ctx, const Items& items, int64_t sets, const chunked_job<Reducer, Out>& job) {
  const int team_shift = team_shift_for(job.merged.full_width);
  const set_bundles bundles =
      bundle_weight_sets(job.merged, sets, least(most_weight_sets<Items>, warp_size >> team_shift));
  const int64_t warps = capped_product(bundles.batches, job.open.tree.leaves);
  auto* kernel = reduce_narrow<1, Items, Reducer, Out>;
  if (sets > 1) kernel = reduce_narrow<most_weight_sets<Items>, Items, Reducer, Out>;
  ctx.launch(kernel, capped_product(warps, warp_size), items, job, bundles, team_shift);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
