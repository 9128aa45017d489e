// The kernels that give sorted ids their ranks. One counts the runs that start in each tile, and one numbers them.
#pragma once

#include "../../core/keys.hpp"
#include "../checks/entries.cuh"
#include "../runtime/unsorted_tuning.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Sorted ids on their way to ranks.
struct id_runs {
  entries sorted;
  key_rule rule;
  const uint32_t* order = nullptr;       // Null if they came sorted
  const int64_t* tile_runs = nullptr;    // For each line, how many runs start in each tile of rank_tile entries
  const int64_t* runs_before = nullptr;  // Null, or for each line, how many start before each tile, and then in all

  STREW_HOST_DEVICE int64_t tiles() const { return divide_up(sorted.length, rank_tile); }
};

/// A warp's tile of sorted ids, of which each lane has one in each round.
struct run_tile {
  entry_index at;  // Its line, and its number in that
  int64_t ids[staged_entries];
  lane_mask starts[staged_entries];  // The lanes at which a run starts

  STREW_DETAIL_DEVICE run_tile(const id_runs& runs, int64_t warp)
      : at(split_index(warp, runs.sorted.lines(), runs.tiles())) {
    const integer_line line = runs.sorted.values[at.line];
    line.load(entry(0), warp_size, runs.sorted.length, ids);
    int64_t last = line[greatest<int64_t>(at.k * rank_tile - 1, 0)];
#pragma unroll
    for (int s = 0; s < staged_entries; ++s) {
      const int64_t previous = gpu::shuffle(choose(lane_index() == warp_size - 1, last, ids[s]), lane_index() - 1);
      const bool is_new = either(entry(s) == 0, ids[s] != previous);
      starts[s] = __ballot_sync(all_lanes, both(both(entry(s) < runs.sorted.length, is_new), runs.rule.admits(ids[s])));
      last = ids[s];
    }
  }

  STREW_DETAIL_DEVICE int64_t entry(int round) const { return at.k * rank_tile + (round * warp_size + lane_index()); }
};

/// A warp counts the runs that start in one tile.
template <class...>
STREW_DETAIL_ROOMY_KERNEL void count_tile_runs(id_runs runs, int64_t* tile_runs) {
  const int64_t warp = thread_index() / warp_size;
  if (warp >= runs.sorted.lines() * runs.tiles()) return;
  const run_tile tile(runs, warp);
  int count = 0;
#pragma unroll
  for (int s = 0; s < staged_entries; ++s) count += __popc(tile.starts[s]);
  if (lane_index() == 0) tile_runs[warp] = count;
}

/// The runs that start before a warp's tile. Without a scan, the warp adds up the counts of the earlier tiles.
STREW_DETAIL_DEVICE int64_t runs_before_tile(const id_runs& runs, entry_index tile) {
  if (runs.runs_before != nullptr) return runs.runs_before[tile.line * (runs.tiles() + 1) + tile.k];
  const int64_t* const counts = runs.tile_runs + tile.line * runs.tiles();
  int own = 0;
#pragma unroll
  for (int first = 0; first < most_summed_tiles; first += warp_size) {
    if (first + lane_index() < tile.k) own += static_cast<int>(counts[first + lane_index()]);
  }
  return gpu::shuffle(sum_before(own) + own, warp_size - 1);
}

/// A warp writes the ranks of one tile, and the ids of its runs, up to `room` in a line. The last warp of a line also
/// writes the number of runs, unless `counts` is null.
template <class...>
STREW_DETAIL_ROOMY_KERNEL void number_runs(id_runs runs, int64_t* ranks, int64_t room, integer_lines distinct,
                                           int64_t* counts) {
  const int64_t warp = thread_index() / warp_size;
  if (warp >= runs.sorted.lines() * runs.tiles()) return;
  const run_tile tile(runs, warp);
  const integer_line listed = distinct[tile.at.line];
  ranks += tile.at.line * runs.sorted.length;
  int64_t before = runs_before_tile(runs, tile.at);
#pragma unroll
  for (int s = 0; s < staged_entries; ++s) {
    const int64_t rank = before + __popc(tile.starts[s] & low_bits(lane_index() + 1)) - 1;
    // Items with no group stand before all runs or after them.
    const bool is_after_all = !runs.rule.admits(tile.ids[s]) && rank >= 0;
    if (tile.entry(s) < runs.sorted.length) ranks[tile.entry(s)] = is_after_all ? room : rank;
    if ((tile.starts[s] >> lane_index() & 1) != 0 && rank < room) listed.set(rank, tile.ids[s]);
    before += __popc(tile.starts[s]);
  }
  if (counts != nullptr && tile.at.k == runs.tiles() - 1 && lane_index() == 0) counts[tile.at.line] = before;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
