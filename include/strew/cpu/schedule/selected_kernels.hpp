// Folds runs of rows that may be wider than the registers.
//
// Such rows take a pass for each block of states. The passes go over a tile of a few items at a time, so that memory is
// still read in about its own order. Each column is folded from first to last all the same.
#pragma once

#include "kernel_interface.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

inline void fold_tile(const kernel_set& kernels, const destination& to, run_list tile, const state_table& table) {
  tile.sweep_lead = kernels.sweep_lead;
  for (tile.first_state = 0; tile.first_state < kernels.row_states;) {
    const block_kernel& block = kernels.block_at(tile.first_state);
    block.fold(kernels.call, to, tile, table);
    tile.first_state += block.states;
  }
}

/// A run of several tiles waits in its slot between them.
inline void fold_long_run(const kernel_set& kernels, const destination& to, const run_list& run,
                          const state_table& slot) {
  int64_t count = 0;
  for (int64_t first = run.bounds[0]; first < run.bounds[1]; first += kernels.tile_items) {
    const int64_t bounds[] = {first, least(first + kernels.tile_items, run.bounds[1])};
    int64_t in_tile = 0;
    fold_tile(kernels, to, {bounds, nullptr, &in_tile, 1, run.order, 0, first > run.bounds[0]}, slot);
    count += in_tile;
  }
  if (run.finishes()) {
    kernels.finish(kernels.call, to, {consecutive_slots(), run.groups, &count, 1}, slot);
  } else {
    run.counts[0] = count;
  }
}

/// Overwrites the slots. If it finishes the runs, it needs only the first, to work in.
inline void fold_runs(const kernel_set& kernels, const destination& to, const run_list& runs,
                      const state_table& table) {
  if (kernels.is_one_block()) return fold_tile(kernels, to, runs, table);
  for (int64_t first = 0; first < runs.size;) {
    const state_table slots = runs.finishes() ? table : table.from(first);
    int64_t last = first;
    while (last < runs.size && runs.bounds[last + 1] - runs.bounds[first] <= kernels.tile_items) ++last;
    if (last > first) {
      fold_tile(kernels, to, runs.part(first, last), slots);
    } else {
      fold_long_run(kernels, to, runs.part(first, ++last), slots);
    }
    first = last;
  }
}

}  // namespace strew::detail::STREW_DETAIL_CPU
