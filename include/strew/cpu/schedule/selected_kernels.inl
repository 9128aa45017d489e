// Feeds the inner loops.
//
// Sorted rows that are wider than the registers take a pass for each block of vectors. The passes go over a tile of a
// few items at a time, so that memory is still read in about its own order. Each column is folded from first to last
// all the same. Unsorted items are looked over for a hub now and then, which has a kernel of its own.
#pragma once

#include <utility>

#include "../ids/hubs.hpp"
#include "../ids/id_scan.hpp"
#include "selected_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED selected_kernels::selected_kernels(const kernel_facts& facts, const kernel_arguments& call,
                                                         const inner_loops& loops, row_access rows)
    : reduction_kernels(facts), call_(call), loops_(loops), row_vectors_(divide_up(call.width, loops.lanes)) {
  run_lanes = loops.run_lanes;
  if (loops.is_self_contained) rounds = needs_count = false;
  if (loops.skips_outranked_items && call.has_long_groups) loops_.fold_hub = nullptr;
  int64_t smallest_block = 1;  // The last block may reach past the row, which is padded for it.
  for (block_kernel* block = loops_.blocks; block->fold != nullptr; ++block) {
    if (block->vectors == 0) {
      block->vectors = row_vectors_;
    } else {
      smallest_block = block->vectors;
    }
  }
  row_bytes = capped_product(divide_up(row_vectors_, smallest_block) * smallest_block, loops.vector_bytes);
  is_one_block_ = block_at(0).vectors >= row_vectors_;
  if (rows == row_access::scattered) return;

  const int64_t item_row_bytes = greatest<int64_t>(capped_product(call.width, item_bytes), 1);
  tile_items_ = clamp(tuning::wide_tile_bytes / item_row_bytes, tuning::least_tile_items, tuning::most_tile_items);
  if (rows == row_access::strided) return;
  if (!is_one_block_) {
    sweep_lead_ = tile_items_ + divide_up(tuning::sweep_margin_bytes, item_row_bytes);
  } else if (item_row_bytes >= tuning::least_unprefetched_row_bytes && !this_processor().prefetches_wide_rows) {
    sweep_lead_ = no_prefetch;
  }
}

STREW_DETAIL_COMPILED void selected_kernels::fold_runs(const destination& to, const run_list& runs,
                                                       const state_table& table) const {
  if (is_one_block_) return fold_tile(to, runs, table);
  for (int64_t first = 0; first < runs.size;) {
    const state_table slots = runs.finishes() ? table : table.from(first);
    int64_t last = first;
    while (last < runs.size && runs.bounds[last + 1] - runs.bounds[first] <= tile_items_) ++last;
    if (last > first) {
      fold_tile(to, runs.part(first, last), slots);
    } else {
      fold_long_run(to, runs.part(first, ++last), slots);
    }
    first = last;
  }
}

STREW_DETAIL_COMPILED bool selected_kernels::fold_items(const batch_index& batch, const item_list& items,
                                                        const state_table& table) const {
  if (loops_.fold_hub == nullptr || items.positions != nullptr) return fold_in_order(batch, items, table);
  bool complete = true;
  for (int64_t first = 0; first < items.size;) {
    const int64_t hub = find_hub(items.slots + first, items.size - first, items.table_size);
    const int64_t last = least(first + (hub < 0 ? loops_.hub_stretch : tuning::block), items.size);
    const item_list part = items.part(std::exchange(first, last), last);
    complete &= hub < 0 ? fold_in_order(batch, part, table) : fold_around_hub(batch, part, table, hub);
  }
  return complete;
}

STREW_DETAIL_COMPILED void selected_kernels::clear(const state_table& table, const int64_t* slots, int64_t size,
                                                   int64_t table_size) const {
  loops_.clear(call_, table, slots, size, table_size);
}

STREW_DETAIL_COMPILED void selected_kernels::merge(const state_table& into, const state_table& later,
                                                   int64_t slots) const {
  loops_.merge(call_, into, later, slots);
}

STREW_DETAIL_COMPILED void selected_kernels::finish(const destination& to, const result_list& results,
                                                    const state_table& table) const {
  loops_.finish(call_, to, results, table);
}

STREW_DETAIL_COMPILED void selected_kernels::finish_empty(const destination& to, int64_t first_group,
                                                          int64_t last_group) const {
  loops_.finish_empty(call_, to, first_group, last_group);
}

/// The largest block that reaches at most one vector past the rest of a row, or else the smallest.
STREW_DETAIL_COMPILED const block_kernel& selected_kernels::block_at(int64_t first_vector) const {
  const block_kernel* block = loops_.blocks;
  while (block[1].fold != nullptr && block->vectors > row_vectors_ - first_vector + 1) ++block;
  return *block;
}

STREW_DETAIL_COMPILED void selected_kernels::fold_tile(const destination& to, run_list tile,
                                                       const state_table& table) const {
  tile.sweep_lead = sweep_lead_;
  for (tile.first_state = 0; tile.first_state < row_vectors_;) {
    const block_kernel& block = block_at(tile.first_state);
    block.fold(call_, to, tile, table);
    tile.first_state += block.vectors;
  }
}

/// Folds a run of several tiles, whose states wait in its slot between them.
STREW_DETAIL_COMPILED void selected_kernels::fold_long_run(const destination& to, const run_list& run,
                                                           const state_table& slot) const {
  int64_t count = 0;
  for (int64_t first = run.bounds[0]; first < run.bounds[1]; first += tile_items_) {
    const int64_t bounds[] = {first, least(first + tile_items_, run.bounds[1])};
    int64_t in_tile = 0;
    run_list tile = run_list::into_slots(bounds, 1, &in_tile, run.order);
    tile.resumes = first > run.bounds[0];
    fold_tile(to, tile, slot);
    count += in_tile;
  }
  if (run.finishes()) {
    finish(to, {consecutive_slots(), run.groups, &count, 1}, slot);
  } else {
    run.counts[0] = count;
  }
}

/// Parts at most a block of consecutive items into the hub's, a multiple of `hub_lanes`, and the others, and folds
/// both.
STREW_DETAIL_COMPILED bool selected_kernels::fold_around_hub(const batch_index& batch, item_list list,
                                                             const state_table& table, int64_t hub) const {
  place_list places;
  place_list others;
  find_value(list.slots, list.size, hub, places, others);
  const int64_t size = places.size / tuning::hub_lanes * tuning::hub_lanes;
  for (int64_t k = size; k < places.size; ++k) others.places[others.size++] = places.places[k];
  int64_t slots[tuning::block];
  int64_t positions[tuning::block];
  int64_t kept = 0;
  for (int64_t k = 0; k < others.size; ++k) {
    slots[kept] = list.slots[others.places[k]];
    positions[kept] = list.first_position + others.places[k];
    prefetch(table.states, static_cast<uint64_t>(slots[kept]) * static_cast<uint64_t>(table.pitch));
    kept += in_range(slots[kept], list.table_size) ? 1 : 0;
  }
  loops_.fold_hub(call_, batch, list.first_position, places.places, size, table.from(hub));
  if (kept > 0) fold_in_order(batch, {slots, positions, 0, kept, list.table_size}, table);
  return size + kept == list.size;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
