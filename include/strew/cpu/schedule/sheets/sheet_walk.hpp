// What the passes over sheets share: their threads, their tasks and their checks.
#pragma once

#include <atomic>

#include "../../ids/check.hpp"
#include "sheet_cutter.hpp"
#include "sheet_flattener.hpp"
#include "sheet_kernels.hpp"
#include "sheet_reader.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_NOINLINE inline team team_for_sheets(const team& threads, const problem& call, int64_t value_bytes) {
  const int64_t item_bytes = call.merged.width * value_bytes + tuning::item_overhead_bytes;
  return threads.for_bytes(capped_product(call.merged.batches * call.grouped.items, item_bytes));
}

inline bool has_interleaved_ids(const problem& call, const id_lines& ids) {
  return is_per_item(ids.grouped.kind) && ids.order == nullptr && has_interleaved_lines(call);
}

/// Whether sheets should be as wide as they can, and be read a few items at a time. Else they hold whole batches.
inline bool has_wide_sheets(const problem& call, const id_lines& ids, bool visits_groups) {
  return has_interleaved_ids(call, ids) &&
         (call.grouped.order.is_inside(call.merged.batch_axis[0], call.grouped.axis) ||
          !has_tiny_batches(call, visits_groups));
}

/// What one thread needs to go through sheets.
struct sheet_worker {
  sheet_reader reader;
  sheet_flattener flattener;
  int number;

  sheet_worker(const problem& call, const id_lines& ids, const addressing* values, int worker)
      : reader(call.merged, ids), flattener(values, call.merged.width), number(worker) {}

  /// Folds a sheet that has its ids. Returns false if one is out of range.
  bool fold(const sheet_kernels& kernels, const sheet& some, const sheet_table& table) {
    return kernels.flatten != nullptr ? kernels.flatten(flattener, kernels, some, table)
                                      : kernels.fold(kernels.call, some, table);
  }
};

/// Returns whether f(worker, sheet) holds for all sheets, and stops at one for which it does not. The items of
/// each sheet are cut into `parts`. `values` is as for sheet_flattener.
STREW_DETAIL_NOINLINE inline bool for_sheets(const team& threads, const problem& call, const id_lines& ids,
                                             const sheet_cutter& sheets, int64_t parts, const addressing* values,
                                             function_ref<bool(sheet_worker&, const sheet&)> f) {
  std::atomic<bool> all{true};
  threads.for_parts(sheets.size() * parts, [&](interval tasks, int worker) {
    sheet_worker mine(call, ids, values, worker);
    for (int64_t task = tasks.first; task < tasks.last && all; ++task) {
      sheet some = sheets[task / parts];
      if (parts > 1) some.items = share(some.items.last, parts, task % parts);
      if (!f(mine, some)) all = false;
    }
  });
  return all;
}

/// Whether an id that a kernel finds out of range is no error. Other kinds than an index have been checked by then.
inline bool may_skip(const id_lines& ids) {
  return ids.grouped.skip_out_of_range || ids.grouped.kind != group_kind::index;
}

/// Checks what the kernels cannot, which is the order of sorted ids, and all if the call must not fail halfway.
STREW_DETAIL_NOINLINE inline void check_before_sheets(const team& threads, const problem& call, const id_lines& ids) {
  const bool is_sorted = ids.grouped.kind == group_kind::sorted_index;
  if (call.asked.unchecked || ids.is_trusted || !(is_sorted || call.asked.accumulates())) return;
  if (is_sorted && ids.grouped.lines() > 1 && call.grouped.items <= tuning::tiny_batch_values) {
    const auto is_valid = [](sheet_worker& worker, const sheet& some) {
      return worker.reader.with_ids(some, [](const sheet& whole) { return has_sorted_ids(whole); });
    };
    if (for_sheets(team_for_ids(threads, ids), call, ids, {call, tiny_sheet_batches(call, call.grouped.items)}, 1,
                   nullptr, is_valid))
      return;
  }
  check_ids(threads, ids);
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
