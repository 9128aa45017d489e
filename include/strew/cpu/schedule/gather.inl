// Cuts the items of a gather into tasks.
#pragma once

#include <atomic>
#include <optional>

#include "../ids/check.hpp"
#include "../ids/offset_expander.hpp"
#include "../simd/stream_out.hpp"
#include "batch_cursor.hpp"
#include "gather.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Writes first, first + 1 and so on, to whole cache lines, which vectorises even at -O2.
inline void count_from(int64_t first, int64_t count, int64_t* into) {
  for (int64_t i = 0; i < count; i += ids_per_cache_line) {
    for (int64_t k = 0; k < ids_per_cache_line; ++k) into[i + k] = first + i + k;
  }
}

STREW_DETAIL_COMPILED void list_items(const team& threads, const problem& call, const id_lines& ids,
                                      int64_t value_bytes, list_kernel kernel) {
  const grouping& grouped = ids.grouped;
  const bool kernel_checks =
      grouped.kind == group_kind::index && !call.merged.is_empty() && !call.asked.overwrites_input;
  if (!kernel_checks) check_unless_trusted(threads, ids, call.asked);
  if (call.merged.is_empty()) return;

  const addressing id_strides = call.merged.address(grouped.ids);
  const int64_t item_bytes = capped_sum(capped_product(call.merged.width, value_bytes), tuning::item_overhead_bytes);
  std::atomic<bool> complete{true};
  const bool has_offsets = !is_per_item(grouped.kind);
  const bool is_copy = grouped.size == 1;  // By by_size(1), in which each item's group is its position
  const auto list_part = [&](interval flat, int /*worker*/) {
    int64_t buffer[offset_expander::room];
    item_list list{nullptr, nullptr, 0, 0, grouped.groups};
    int64_t listed_line = 0;
    for_batch_parts(call.merged, id_strides, grouped.items, flat, [&](const batch_cursor& at, interval part) {
      // Batches that share a line share its list too, if one holds all items.
      if (list.size == grouped.items && part.size() == list.size && at.offset() == listed_line) {
        if (!kernel(at.batch(), list)) complete = false;
        return;
      }
      const id_line line = ids.line_at(listed_line = at.offset());
      const int64_t* order = ids.order_of(line);
      list.ascends = grouped.kind != group_kind::index && order == nullptr;
      std::optional<offset_expander> expander;
      if (has_offsets && !is_copy) expander.emplace(line, grouped.groups, part.first);
      const int64_t step = !has_offsets && line.is_direct() ? size_limit : tuning::block;
      for (int64_t first = part.first; first < part.last; first += step) {
        list.first_position = first;
        list.size = least(step, part.last - first);
        if (expander) expander->next(list.size, buffer);
        if (is_copy) count_from(first, list.size, buffer);
        list.slots = has_offsets ? buffer : line.read(first, list.size, buffer);
        list.positions = order == nullptr ? nullptr : order + first;
        if (!kernel(at.batch(), list)) complete = false;
      }
    });
    end_streaming();
  };
  const int64_t total = call.merged.batches * grouped.items;
  threads.for_bytes(capped_product(total, item_bytes)).for_parts(total, list_part);
  if (kernel_checks && !complete && !grouped.skip_out_of_range) report_bad_ids(threads, ids);
}

STREW_DETAIL_COMPILED void number_items(const team& threads, const problem& call, const id_lines& groups,
                                        const geometry& placed, int64_t* ids) {
  const addressing strides = call.merged.address(placed);
  list_items(threads, call, groups, sizeof(int64_t), [&](const batch_index& batch, const item_list& list) {
    int64_t* line = ids + strides.offset(batch);
    bool complete = true;
    for (int64_t k = 0; k < list.size; ++k) {
      const bool has_group = in_range(list.slots[k], list.table_size);
      line[list.position(k)] = has_group ? list.slots[k] : -1;
      complete = both(complete, has_group);
    }
    return complete;
  });
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
