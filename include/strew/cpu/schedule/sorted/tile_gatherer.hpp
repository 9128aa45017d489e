// Gathers from a reduction's results while the sorted pass is still making them.
//
// A tile of short groups is folded into rows of the table, and its items are then read again, from the cache. If the
// table serves nothing else, each worker uses the same few rows again and again. Long groups have a row each, after
// those.
#pragma once

#include "../../ids/offset_expander.hpp"
#include "../job.hpp"
#include "fused_gather.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class tile_gatherer {
 public:
  /// `pieces` is the most long groups that there can be.
  tile_gatherer(const reduction_job& work, int64_t pieces, int threads)
      : kernels_(work.kernels),
        write_(work.then->write),
        rows_(work.then->table_rows),
        reuses_rows_(rows_ < work.groups()),
        window_(reuses_rows_ ? least((rows_ - pieces) / threads, tuning::block) : tuning::block),
        first_long_row_(rows_ - pieces),
        tile_items_(greatest<int64_t>(tuning::reread_values / work.merged.width, 1)) {}

  /// Folds groups that are each one run, counted from `first_group`, and gathers from their results.
  void fold_and_gather(const batch_index& batch, const run_list& runs, int64_t first_group, const state_table& table,
                       int worker) const {
    for (int64_t first = 0; first < runs.size;) {
      const auto is_past_tile = [&](int64_t r) { return runs.bounds[r] - runs.bounds[first] >= tile_items_; };
      const int64_t last = first_where(first + 1, least(first + window_, runs.size), is_past_tile);
      run_list tile = runs.part(first, last);
      const int64_t first_row = reuses_rows_ ? worker * window_ : first_group;
      if (reuses_rows_) tile.groups = consecutive_slots();
      kernels_.fold_runs({batch, nullptr, first_row}, tile, table);

      const id_source bounds = source_of(tile.bounds);
      offset_expander runs_of_items({bounds, 0, 1, tile.size + 1, 0}, tile.size, tile.bounds[0]);
      gather(batch, {tile.bounds[0], tile.bounds[tile.size]}, tile.order, [&](int64_t count, int64_t* rows) {
        const bool has_gaps = tile.groups[tile.size - 1] - tile.groups[0] >= tile.size;
        runs_of_items.next(count, rows, has_gaps ? 0 : first_row + tile.groups[0]);
        for (int64_t k = 0; has_gaps && k < count; ++k) rows[k] = first_row + tile.groups[rows[k]];
      });
      first = last;
    }
  }

  /// The table's row for a long group. `piece` tells those groups apart.
  int64_t row_of_long_group(int64_t group, int64_t piece) const {
    return reuses_rows_ ? first_long_row_ + piece : group;
  }

  /// Gathers for items that share a row, which is -1 if they are in no group.
  void gather_row(const batch_index& batch, interval items, const int64_t* order, int64_t row) const {
    gather(batch, items, order, [row](int64_t count, int64_t* rows) {
      for (int64_t k = 0; k < count; ++k) rows[k] = row;
    });
  }

 private:
  void gather(const batch_index& batch, interval items, const int64_t* order,
              function_ref<void(int64_t, int64_t*)> next_rows) const {
    int64_t rows[offset_expander::room];
    for (int64_t first = items.first; first < items.last; first += tuning::block) {
      const int64_t count = least(tuning::block, items.last - first);
      next_rows(count, rows);
      write_(batch, {rows, order == nullptr ? nullptr : order + first, first, count, rows_, true}, tile_items_);
    }
  }

  const reduction_kernels& kernels_;
  const row_writer& write_;
  int64_t rows_;
  bool reuses_rows_;
  int64_t window_;
  int64_t first_long_row_;
  int64_t tile_items_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
