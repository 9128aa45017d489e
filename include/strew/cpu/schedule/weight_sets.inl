// Calls the inner loops for each set of weights.
#pragma once

#include <utility>

#include "weight_sets.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED int weight_set_axis(const problem& call, unsigned axes) {
  const layout& merged = call.merged;
  for (int k = 0; k < merged.batch_rank && !merged.is_empty(); ++k) {
    const int axis = merged.batch_axis[k];
    if ((axes >> axis & 1U) != 0 && !call.grouped.varies_along(axis)) return k;
  }
  return -1;
}

STREW_DETAIL_COMPILED layout with_weights_as_columns(const problem& call, const addressing* const* arrays,
                                                     size_t count) {
  layout merged = call.merged;
  for (int k = 0; k < merged.batch_rank && !merged.is_empty(); ++k) {
    const int axis = merged.batch_axis[k];
    bool continues = (merged.weight_axes >> axis & 1U) != 0 && !call.grouped.varies_along(axis);
    for (size_t j = 0; j < count; ++j) continues = continues && arrays[j]->batch[k] == merged.width;
    if (!continues) continue;
    const int64_t extent = std::exchange(merged.batch_extent[k], 1);
    merged.batches /= extent;
    merged.full_width = merged.width *= extent;
    merged.weight_axes &= ~(1U << axis);
    k = -1;  // The axes may be in any order.
  }
  return merged;
}

STREW_DETAIL_COMPILED weight_set_kernels::weight_set_kernels(const problem& call, int axis,
                                                             const selected_kernels& one_set)
    : reduction_kernels(static_cast<const kernel_facts&>(one_set)),
      call_(call),
      one_set_(one_set),
      axis_(axis),
      sets_(std::exchange(call_.merged.batch_extent[axis_], 1)),
      tile_items_(
          greatest<int64_t>(tuning::weight_set_tile_bytes / greatest(call.merged.width * item_bytes, cache_line), 1)) {
  call_.merged.batches /= sets_;
  call_.merged.width *= sets_;
  if ((call.merged.split_axes >> call.merged.batch_axis[axis_] & 1U) == 0) call_.merged.full_width *= sets_;
  row_bytes = capped_product(row_bytes, sets_);
  states_are_results = false;
  dense_outputs = 0;
}

STREW_DETAIL_COMPILED void weight_set_kernels::fold_runs(const destination& to, const run_list& runs,
                                                         const state_table& table) const {
  for (int64_t first = 0; first < runs.size;) {
    const auto is_past_tile = [&](int64_t r) { return runs.bounds[r] - runs.bounds[first] >= tile_items_; };
    const int64_t last = first_where(first + 1, runs.size, is_past_tile);
    const state_table slots = runs.finishes() ? table : table.from(first);
    for (int64_t set = 0; set < sets_; ++set)
      one_set_.fold_runs({in_set(to.batch, set), nullptr, to.first_group}, runs.part(first, last), in_set(slots, set));
    first = last;
  }
}

STREW_DETAIL_COMPILED bool weight_set_kernels::fold_items(const batch_index& batch, const item_list& items,
                                                          const state_table& table) const {
  bool complete = true;
  for (int64_t first = 0; first < items.size; first += tile_items_) {
    const item_list tile = items.part(first, least(first + tile_items_, items.size));
    for (int64_t set = 0; set < sets_; ++set)
      complete &= one_set_.fold_in_order(in_set(batch, set), tile, in_set(table, set));
  }
  return complete;
}

STREW_DETAIL_COMPILED void weight_set_kernels::clear(const state_table& table, const int64_t* slots, int64_t size,
                                                     int64_t table_size) const {
  for (int64_t set = 0; set < sets_; ++set) one_set_.clear(in_set(table, set), slots, size, table_size);
}

STREW_DETAIL_COMPILED void weight_set_kernels::merge(const state_table& into, const state_table& later,
                                                     int64_t slots) const {
  for (int64_t set = 0; set < sets_; ++set) one_set_.merge(in_set(into, set), in_set(later, set), slots);
}

STREW_DETAIL_COMPILED void weight_set_kernels::finish(const destination& to, const result_list& results,
                                                      const state_table& table) const {
  for (int64_t set = 0; set < sets_; ++set)
    one_set_.finish({in_set(to.batch, set), nullptr, to.first_group}, results, in_set(table, set));
}

STREW_DETAIL_COMPILED void weight_set_kernels::finish_empty(const destination& to, int64_t first_group,
                                                            int64_t last_group) const {
  for (int64_t set = 0; set < sets_; ++set)
    one_set_.finish_empty({in_set(to.batch, set), nullptr, to.first_group}, first_group, last_group);
}

/// One set's part of each slot. Only the first set keeps the counts.
STREW_DETAIL_COMPILED state_table weight_set_kernels::in_set(const state_table& table, int64_t set) const {
  return {table.states + set * one_set_.row_bytes, table.pitch, set == 0 ? table.counts : nullptr, table.count_pitch};
}

STREW_DETAIL_COMPILED batch_index weight_set_kernels::in_set(batch_index batch, int64_t set) const {
  batch.at[axis_] = set;
  return batch;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
