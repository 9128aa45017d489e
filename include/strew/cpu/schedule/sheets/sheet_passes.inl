// Decides which calls go by sheets, and by which pass. That fixes the order of additions, so it never depends on the
// threads.
#pragma once

#include "direct_pass.hpp"
#include "list_copy.hpp"
#include "sheet_passes.hpp"
#include "table_pass.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Whether a plain loop over each line of an index finds out's narrow rows in cache. It does if the ids are local, or
/// if out is small. In the second case a state table is no better, unless groups are long or rows have one column.
inline bool suits_plain_loop(const problem& call, const id_lines& ids, int64_t value_bytes) {
  const grouping& grouped = call.grouped;
  if (ids.grouped.kind != group_kind::index || call.merged.is_empty() || grouped.items == 0 || grouped.groups == 0 ||
      call.merged.full_width > tuning::direct_row_bytes / value_bytes || call.merged.inner_lines > 1 ||
      (call.merged.weight_axes & ~(1U << grouped.axis)) != 0)
    return false;
  const int64_t row_bytes = call.merged.full_width * value_bytes;
  if (grouped.groups <= tuning::near_table_bytes / row_bytes && call.merged.full_width > 1 &&
      grouped.items / tuning::items_to_repeat < grouped.groups)
    return true;
  return block_partition::may_suit(ids, greatest<int64_t>(row_bytes, sizeof(double)));  // As a state table would be
}

/// Whether batches of one column share a short line of offsets, whose runs have an item or two. A plain loop learns its
/// branches.
inline bool has_tiny_runs(const problem& call) {
  const grouping& grouped = call.grouped;
  return call.merged.full_width == 1 && call.merged.batches >= tuning::least_tiny_batches && grouped.lines() == 1 &&
         grouped.items > 0 && grouped.items <= tuning::longest_chain && grouped.groups < tuning::sheet_entries &&
         grouped.items / tuning::tiny_group_items < grouped.groups;
}

STREW_DETAIL_COMPILED bool reduce_sheets_by_offsets(const team& threads, const problem& call, const id_lines& ids,
                                                    const sheet_kernels& kernels) {
  if (!has_tiny_batches(call, true) && !has_tiny_runs(call)) return false;
  if (call.asked.accumulates()) check_unless_trusted(threads, ids, call.asked);
  const sheet_cutter sheets(call, tiny_sheet_batches(call, greatest(call.grouped.items, call.grouped.groups)));
  const auto reduce = [&](sheet_worker& worker, const sheet& some) {
    return kernels.reduce_runs(kernels.call, worker.reader.with_offsets(some));
  };
  if (!for_sheets(team_for_sheets(threads, call, kernels.item_bytes), call, ids, sheets, 1, nullptr, reduce))
    report_bad_ids(threads, ids);
  return true;
}

/// The batches in a sheet of the direct pass, or 0 if that does not suit the call.
inline int64_t direct_sheet_batches(const team& threads, const problem& call, const id_lines& ids,
                                    const sheet_kernels& kernels) {
  const grouping& grouped = call.grouped;
  if (!out_table::suits(kernels)) return 0;
  const bool visits_groups = !kernels.rules.include_self || !is_per_item(ids.grouped.kind);
  if (has_tiny_batches(call, visits_groups) && !has_wide_sheets(call, ids, visits_groups))
    return tiny_sheet_batches(call, greatest(grouped.items, visits_groups ? grouped.groups : 0));
  const bool counts = kernels.rounds && grouped.items > tuning::longest_chain;
  if (counts && grouped.items / tuning::most_direct_items_per_group > grouped.groups) return 0;
  if (!has_interleaved_ids(call, ids))
    return !kernels.looks_up && suits_plain_loop(call, ids, kernels.state_bytes) ? 1 : 0;
  if (table_pass::chunks_of(call) > 1) return 0;
  // Counting costs more than a small table. And which groups share a counter must not depend on gaps between columns.
  const bool has_small_table =
      grouped.groups < grouped.items / tuning::chunk_items_per_group &&
      capped_product(call.merged.inner_lines, grouped.groups) < tuning::near_table_bytes / (2 * kernels.state_bytes);
  if (counts && (has_small_table || call.merged.full_width > 1)) return 0;
  return wide_sheet_batches(call, team_for_sheets(threads, call, kernels.item_bytes).size());
}

STREW_DETAIL_COMPILED bool fold_sheets_into_out(const host_context& context, const problem& call, const id_lines& ids,
                                                const sheet_kernels& kernels) {
  const int64_t batches = direct_sheet_batches(context.threads, call, ids, kernels);
  return batches > 0 && direct_pass(context, call, ids, kernels, batches).run();
}

inline bool reduce_sheets_in_tables(const host_context& context, const problem& call, const id_lines& ids,
                                    const sheet_kernels& kernels, bool is_update, table_pass::cutting_fold in_pieces) {
  if (!has_tiny_batches(call, true) && !has_interleaved_ids(call, ids)) return false;
  if (kernels.runs_in_lanes && !fills_sheet_lanes(call)) return false;
  if (is_update && call.grouped.groups / tuning::most_rows_per_item > call.grouped.items) return false;
  table_pass(context, call, ids, kernels).run(in_pieces);
  return true;
}

STREW_DETAIL_COMPILED bool reduce_sheets_by_ids(const host_context& context, const problem& call, const id_lines& ids,
                                                const sheet_kernels& kernels, bool is_update) {
  return reduce_sheets_in_tables(context, call, ids, kernels, is_update, &table_pass::fold_in_pieces);
}

STREW_DETAIL_COMPILED bool reduce_sheets_exactly_by_ids(const host_context& context, const problem& call,
                                                        const id_lines& ids, const sheet_kernels& kernels,
                                                        bool is_update) {
  return reduce_sheets_in_tables(context, call, ids, kernels, is_update, nullptr);
}

STREW_DETAIL_COMPILED bool fold_flattened(sheet_flattener& flattener, const sheet_kernels& kernels, const sheet& some,
                                          const sheet_table& table) {
  const auto fold_part = [&](const sheet& part, int64_t first_batch) {
    sheet_table shifted = table;
    shifted.states = table.slot(first_batch, 0);
    return kernels.fold(kernels.call, part, shifted);
  };
  if (table.column_pitch != kernels.state_bytes && kernels.call.width > 1) return fold_part(some, 0);
  return flattener.walk(
      some, table, [&](const row_list& list) { kernels.fold_list(kernels.call, list, table); }, fold_part);
}

/// Only a gather may share the items of a line between threads.
inline bool copy_sheets(const team& all_threads, const problem& call, const id_lines& ids, const sheet_copier& copier,
                        bool is_gather) {
  const grouping& grouped = ids.grouped;
  const bool has_ids = is_per_item(grouped.kind);
  const bool is_interleaved = has_wide_sheets(call, ids, !has_ids);
  const bool is_tiny = !is_interleaved && has_tiny_batches(call, !has_ids);
  const bool is_plain = !is_gather && grouped.items / tuning::narrow_items_to_repeat < grouped.groups &&
                        suits_plain_loop(call, ids, copier.value_bytes);
  if ((!is_tiny && !is_interleaved && !is_plain) || (copier.runs_in_lanes && !fills_sheet_lanes(call))) return false;

  const team threads = team_for_sheets(all_threads, call, copier.value_bytes);
  const sheet_cutter sheets(call, is_tiny
                                      ? tiny_sheet_batches(call, greatest(grouped.items, has_ids ? 0 : grouped.groups))
                                  : is_interleaved ? wide_sheet_batches(call, is_gather ? 1 : threads.size())
                                                   : 1);
  const int64_t parts =
      is_interleaved && is_gather ? least(divide_up(threads.task_count(), sheets.size()), grouped.items) : 1;
  check_before_sheets(all_threads, call, ids);
  const auto copy_part = is_gather ? copy_sheet_part<false> : copy_sheet_part<true>;
  const auto copy = [&](sheet_worker& worker, const sheet& some) {
    return worker.reader.with_ids(some, [&](const sheet& part) {
      return copy_part(copier, call.merged.width, worker.flattener, part) || may_skip(ids);
    });
  };
  if (!for_sheets(threads, call, ids, sheets, parts, copier.per_item.strides, copy)) report_bad_ids(all_threads, ids);
  return true;
}

STREW_DETAIL_COMPILED bool gather_sheets(const team& threads, const problem& call, const id_lines& ids,
                                         const sheet_copier& copier) {
  return copy_sheets(threads, call, ids, copier, true);
}

STREW_DETAIL_COMPILED bool put_sheets(const team& threads, const problem& call, const id_lines& ids,
                                      const sheet_copier& copier) {
  return copy_sheets(threads, call, ids, copier, false);
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
