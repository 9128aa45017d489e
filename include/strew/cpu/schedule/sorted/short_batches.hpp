// Reduces batches of sorted groups that are too short to cut. Each is one list of runs, for one call of a kernel.
//
// The bits are those of sorted_pass, whose tasks, carries and streams cost more than a short batch's items.
#pragma once

#include <atomic>

#include "../../../core/backend.hpp"
#include "../../ids/check.hpp"
#include "../../ids/id_scan.hpp"
#include "../batch_cursor.hpp"
#include "../result_stream.hpp"
#include "carries.hpp"
#include "offset_runs.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class short_batches {
 public:
  /// Ids that may be out of range need sorted_pass, and so do groups that are mostly empty or folded item by item.
  static bool suit(const reduction_job& work) {
    const bool has_ids = is_per_item(work.ids.grouped.kind);
    if (has_ids && (work.items() > tuning::block || work.ids.is_trusted || work.ids.grouped.skip_out_of_range ||
                    work.folds_tiny_groups_into_out()))
      return false;
    return work.then == nullptr && !work.merged.is_empty() && work.items() > 0 && work.groups() > 0 &&
           work.groups() <= least(tuning::block, 2 * work.items()) && work.batch_bytes() < 2 * tuning::grain_bytes &&
           work.items() <= carry_table::piece_items_for(work);
  }

  static void reduce(const host_context& context, const problem& call, const reduction_job& work) {
    if (call.asked.accumulates()) check_unless_trusted(context.threads, work.ids, call.asked);
    const int64_t batches = call.merged.batches;
    const team threads = context.threads.for_bytes(batches == 1 ? 0 : capped_product(batches, work.batch_bytes()));
    const int64_t slots = work.kernels.finishes_any_group ? 1 : work.run_table_slots();
    const int64_t table_bytes = round_to_cache_lines(slots * work.kernels.row_bytes);
    const scratch tables(context, threads.size() * table_bytes);
    std::atomic<bool> valid{true};
    threads.for_parts(batches, [&](interval part, int worker) {
      const state_table table{tables.data() + worker * table_bytes, work.kernels.row_bytes, nullptr, 0};
      if (!reduce_part(work, part, table, slots)) valid = false;
    });
    if (!valid) report_bad_ids(context.threads, work.ids);
  }

 private:
  /// Returns false for bad ids. Batches that share a line read it once.
  static bool reduce_part(const reduction_job& work, interval batches, const state_table& table, int64_t slots) {
    const addressing id_strides = work.merged.address(work.ids.grouped.ids);
    int64_t buffer[tuning::block + 1];
    const int64_t* offsets = nullptr;
    const int64_t* order = nullptr;
    int64_t line = 0;
    batch_cursor at(work.merged, id_strides, batches.first);
    for (int64_t left = batches.size(); left > 0; --left, at.advance()) {
      if (offsets == nullptr || at.offset() != line) {
        const id_line ids = work.ids.line_at(line = at.offset());
        offsets = is_per_item(work.ids.grouped.kind) ? offsets_of_ids(work, ids, buffer)
                                                     : few_offsets(ids, work.ids.grouped, buffer);
        if (offsets == nullptr) return false;
        order = work.ids.order_of(ids);
      }
      const run_list runs = run_list::into_results(offsets, work.groups(), consecutive_slots(), order);
      if (work.kernels.finishes_any_group) {
        work.kernels.fold_runs({at.batch()}, runs, table);
      } else {
        fold_and_finish(work, at.batch(), runs, table, slots);
      }
    }
    return true;
  }

  /// Fills in and returns `offsets`, or returns null if the ids are bad.
  static const int64_t* offsets_of_ids(const reduction_job& work, const id_line& line, int64_t* offsets) {
    const int64_t items = work.items();
    const int64_t groups = work.groups();
    int64_t buffer[tuning::block];
    const int64_t* ids = line.read(0, items, buffer);
    place_list ends;
    find_changes(ids, items - 1, ends);
    ends.places[ends.size++] = static_cast<uint16_t>(items - 1);
    int64_t next = 0;
    int64_t start = 0;
    for (int64_t r = 0; r < ends.size; ++r) {
      const int64_t group = ids[ends.places[r]];
      if (group < next || group >= groups) return nullptr;
      while (next <= group) offsets[next++] = start;
      start = ends.places[r] + 1;
    }
    while (next <= groups) offsets[next++] = items;
    return offsets;
  }

  STREW_DETAIL_NOINLINE static void fold_and_finish(const reduction_job& work, const batch_index& batch,
                                                    const run_list& runs, const state_table& table, int64_t slots) {
    result_stream results(work, batch, nullptr, {0, runs.size});
    results.fold_and_finish(runs, 0, table, slots);
    results.close();
  }
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
