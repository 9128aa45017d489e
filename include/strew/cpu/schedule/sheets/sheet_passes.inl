// Decides which calls go by sheets, checks their ids, and shares the sheets out.
#pragma once

#include "../../ids/check.hpp"
#include "sheet_pass.hpp"
#include "sheet_passes.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

inline bool has_interleaved_ids(const problem& call, const id_lines& ids) {
  return is_per_item(ids.grouped.kind) && ids.order == nullptr && has_interleaved_lines(call);
}

/// Returns whether f(reader, sheet) holds for all sheets. Their items are cut into `parts`.
inline bool for_sheets(const team& threads, const problem& call, const id_lines& ids, int64_t batches, int64_t parts,
                       function_ref<bool(sheet_reader&, const sheet&)> f) {
  const sheet_cutter sheets(call, batches);
  std::atomic<bool> all{true};
  threads.for_parts(sheets.size() * parts, [&](interval tasks, int /*worker*/) {
    sheet_reader reader(call.merged, ids);
    for (int64_t task = tasks.first; task < tasks.last; ++task) {
      sheet some = sheets[task / parts];
      some.items = share(some.items.last, parts, task % parts);
      if (!f(reader, some)) all = false;
    }
  });
  return all;
}

inline team team_for_sheets(const team& threads, const problem& call, int64_t value_bytes) {
  const int64_t item_bytes = call.merged.width * value_bytes + tuning::item_overhead_bytes;
  return threads.for_bytes(capped_product(call.merged.batches * call.grouped.items, item_bytes));
}

/// Checks what the kernels cannot, which is the order of sorted ids, and all if the call must not fail halfway.
inline void check_before_sheets(const team& threads, const problem& call, const id_lines& ids) {
  const bool is_sorted = ids.grouped.kind == group_kind::sorted_index;
  if (call.asked.unchecked || ids.is_trusted || !(is_sorted || call.asked.accumulates())) return;
  if (is_sorted && ids.grouped.lines() > 1 && call.grouped.items <= tuning::tiny_batch_values) {
    const auto is_valid = [](sheet_reader& reader, const sheet& some) {
      return reader.with_ids(some, [](const sheet& whole) { return ascend_in_range(whole); });
    };
    if (for_sheets(team_for_ids(threads, ids), call, ids, tiny_sheet_batches(call, call.grouped.items), 1, is_valid))
      return;
  }
  check_ids(threads, ids);
}

STREW_DETAIL_COMPILED bool reduce_sheets(const host_context& context, const problem& call, const id_lines& ids,
                                         const sheet_kernels& kernels, bool is_update) {
  const grouping& grouped = call.grouped;
  const bool suits = has_tiny_batches(call, true) || has_interleaved_ids(call, ids);
  if (!suits && !(is_update && has_tiny_batches(call, false))) return false;
  bool valid = true;
  if (kernels.reduce_runs != nullptr) {
    check_before_sheets(context.threads, call, ids);
    valid = for_sheets(team_for_sheets(context.threads, call, kernels.item_bytes), call, ids,
                       tiny_sheet_batches(call, greatest(grouped.items, grouped.groups)), 1,
                       [&](sheet_reader& reader, const sheet& some) {
                         return kernels.reduce_runs(kernels.call, reader.with_offsets(some));
                       });
  } else {
    const sheet_pass pass(context, call, ids, kernels);
    if (is_update && !pass.skips_empty_groups() &&
        (!suits || grouped.groups / tuning::most_rows_per_item > grouped.items))
      return false;
    check_before_sheets(context.threads, call, ids);
    valid = pass.run();
  }
  if (!valid) report_bad_ids(context.threads, ids);
  return true;
}

inline bool gathers_sheets(const problem& call, const id_lines& ids) {
  return has_tiny_batches(call, !is_per_item(ids.grouped.kind)) || has_interleaved_ids(call, ids);
}

/// Items may be cut into parts only if no two are copied to one place.
inline void copy_sheets(const team& all_threads, const problem& call, const id_lines& ids, const sheet_copier& copier,
                        bool may_cut_items) {
  const grouping& grouped = ids.grouped;
  const team threads = team_for_sheets(all_threads, call, copier.value_bytes);
  const bool has_ids = is_per_item(grouped.kind);
  const bool is_tiny = has_tiny_batches(call, !has_ids);
  const int64_t batches = is_tiny ? tiny_sheet_batches(call, greatest(grouped.items, has_ids ? 0 : grouped.groups))
                                  : wide_sheet_batches(call, may_cut_items ? 1 : threads.size());
  const int64_t parts = is_tiny || !may_cut_items
                            ? 1
                            : least(divide_up(threads.task_count(), sheet_cutter(call, batches).size()), grouped.items);
  const bool may_skip = grouped.skip_out_of_range || grouped.kind != group_kind::index;
  check_before_sheets(all_threads, call, ids);
  const auto copy = [&](sheet_reader& reader, const sheet& some) {
    return reader.with_ids(some, [&](const sheet& part) { return copier.copy(copier.call, part) || may_skip; });
  };
  if (!for_sheets(threads, call, ids, batches, parts, copy)) report_bad_ids(all_threads, ids);
}

STREW_DETAIL_COMPILED bool gather_sheets(const team& threads, const problem& call, const id_lines& ids,
                                         const sheet_copier& copier) {
  if (!gathers_sheets(call, ids)) return false;
  copy_sheets(threads, call, ids, copier, true);
  return true;
}

STREW_DETAIL_COMPILED bool put_sheets(const team& threads, const problem& call, const id_lines& ids,
                                      const sheet_copier& copier) {
  if (!gathers_sheets(call, ids)) return false;
  copy_sheets(threads, call, ids, copier, false);
  return true;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
