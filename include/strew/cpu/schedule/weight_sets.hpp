// Runs the batches that differ only in their weights as one.
//
// Heads, and the t results of weighted_scatter, are such batches: planes. To the passes, a row of states holds all of
// them, one after another. The typed kernels are called for each plane on a tile of items that stays in cache, so the
// ids are decoded and partitioned once, and each row comes from memory once.
#pragma once

#include "../../core/backend.hpp"
#include "../base/interval.hpp"
#include "kernel_interface.hpp"
#include "selected_kernels.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

class planes {
 public:
  planes(const problem& call, const kernel_set& inner) : call_(call), inner_(inner), outer_(inner) {
    layout& merged = call_.merged;
    const auto is_plane_axis = [&](int axis) {
      return (merged.weight_axes >> axis & 1U) != 0 && !call.grouped.varies_along(axis);
    };
    while (place_ < merged.batch_rank && !is_plane_axis(merged.batch_axis[place_])) ++place_;
    if (place_ == merged.batch_rank || merged.is_empty() || inner.then != nullptr) return;

    count_ = std::exchange(merged.batch_extent[place_], 1);
    merged.batches /= count_;
    merged.width *= count_;
    merged.full_width *= count_;
    tile_items_ =
        greatest<int64_t>(tuning::plane_tile_bytes / greatest(call.merged.width * inner.item_bytes, cache_line), 1);
    outer_.call = this;
    outer_.blocks[0] = {fold_all_blocks, 1};
    outer_.blocks[1] = {};
    outer_.row_states = 1;
    outer_.fold_items = fold_items;
    outer_.fold_hub = nullptr;
    outer_.clear = clear;
    outer_.merge = merge;
    outer_.finish = finish;
    outer_.finish_empty = finish_empty;
    outer_.row_bytes = capped_product(inner.row_bytes, count_);
    outer_.states_are_results = false;
    outer_.dense_outputs = 0;
  }

  planes(const planes&) = delete;
  planes& operator=(const planes&) = delete;

  const problem& call() const { return call_; }
  const kernel_set& kernels() const { return outer_; }

 private:
  static const planes& self(const void* erased) { return *static_cast<const planes*>(erased); }

  /// The first plane keeps the counts.
  state_table in_plane(const state_table& table, int64_t plane) const {
    return {table.states + plane * inner_.row_bytes, table.pitch, plane == 0 ? table.counts : nullptr,
            table.count_pitch};
  }

  batch_index in_plane(batch_index batch, int64_t plane) const {
    batch.at[place_] = plane;
    return batch;
  }

  static void fold_all_blocks(const void* erased, const destination& to, const run_list& runs,
                              const state_table& table) {
    const planes& all = self(erased);
    for (int64_t first = 0; first < runs.size;) {
      const auto is_past_tile = [&](int64_t r) { return runs.bounds[r] - runs.bounds[first] >= all.tile_items_; };
      const int64_t last = first_where(first + 1, runs.size, is_past_tile);
      for (int64_t plane = 0; plane < all.count_; ++plane) {
        fold_runs(all.inner_, {all.in_plane(to.batch, plane), nullptr, to.first_group}, runs.part(first, last),
                  all.in_plane(runs.finishes() ? table : table.from(first), plane));
      }
      first = last;
    }
  }

  static bool fold_items(const void* erased, const batch_index& batch, const item_list& items,
                         const state_table& table) {
    const planes& all = self(erased);
    bool complete = true;
    for (int64_t first = 0; first < items.size; first += all.tile_items_) {
      const item_list tile = items.part(first, least(first + all.tile_items_, items.size));
      for (int64_t plane = 0; plane < all.count_; ++plane) {
        complete &=
            all.inner_.fold_items(all.inner_.call, all.in_plane(batch, plane), tile, all.in_plane(table, plane));
      }
    }
    return complete;
  }

  static void clear(const void* erased, const state_table& table, const int64_t* slots, int64_t size,
                    int64_t table_size) {
    const planes& all = self(erased);
    for (int64_t plane = 0; plane < all.count_; ++plane)
      all.inner_.clear(all.inner_.call, all.in_plane(table, plane), slots, size, table_size);
  }

  static void merge(const void* erased, const state_table& into, const state_table& later, int64_t slots) {
    const planes& all = self(erased);
    for (int64_t plane = 0; plane < all.count_; ++plane)
      all.inner_.merge(all.inner_.call, all.in_plane(into, plane), all.in_plane(later, plane), slots);
  }

  static void finish(const void* erased, const destination& to, const result_list& results, const state_table& table) {
    const planes& all = self(erased);
    for (int64_t plane = 0; plane < all.count_; ++plane) {
      all.inner_.finish(all.inner_.call, {all.in_plane(to.batch, plane), nullptr, to.first_group}, results,
                        all.in_plane(table, plane));
    }
  }

  static void finish_empty(const void* erased, const destination& to, int64_t first, int64_t last) {
    const planes& all = self(erased);
    for (int64_t plane = 0; plane < all.count_; ++plane)
      all.inner_.finish_empty(all.inner_.call, {all.in_plane(to.batch, plane), nullptr, to.first_group}, first, last);
  }

  problem call_;
  const kernel_set& inner_;
  kernel_set outer_;
  int place_ = 0;  // Among the batch axes
  int64_t count_ = 1;
  int64_t tile_items_ = 1;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
