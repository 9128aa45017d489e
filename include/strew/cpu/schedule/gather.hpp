// Lists each item with its group, for a kernel that writes the item's row. Work is cut by items, so skew does not
// matter.
#pragma once

#include <atomic>

#include "../../core/backend.hpp"
#include "../ids/check.hpp"
#include "../ids/offsets.hpp"
#include "../simd/stream_out.hpp"
#include "kernel_interface.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Returns false if a slot was outside the table.
using list_kernel = function_ref<bool(const batch_index&, const item_list&)>;

STREW_DETAIL_NOINLINE inline void list_items(const team& threads, const problem& call, const id_table& ids,
                                             int64_t value_bytes, list_kernel kernel) {
  const grouping& grouped = ids.grouped;
  const bool kernel_checks =
      grouped.kind == group_kind::index && !call.merged.is_empty() && !call.asked.overwrites_input;
  if (!kernel_checks) check_unless_trusted(threads, ids, call.asked);
  if (call.merged.is_empty()) return;

  const addressing id_strides = call.merged.address(grouped.ids);
  const int64_t item_bytes = capped_sum(capped_product(call.merged.width, value_bytes), tuning::item_overhead_bytes);
  std::atomic<bool> complete{true};
  threads.for_bytes(capped_product(call.merged.batches * grouped.items, item_bytes))
      .for_line_parts(call.merged.batches, grouped.items, [&](int64_t b, interval part) {
        const batch_index batch = call.merged.locate(b);
        const id_line line = ids.line_at(id_strides.offset(batch));
        const int64_t* order = ids.order_of(line);
        const bool ascends = grouped.kind != group_kind::index && order == nullptr;
        std::optional<offset_expander> expander;
        if (!is_per_item(grouped.kind)) expander.emplace(line, grouped.groups, part.first);
        const int64_t step = !expander && line.is_direct() ? size_limit : tuning::block;
        int64_t buffer[offset_expander::room];
        for (int64_t first = part.first; first < part.last; first += step) {
          const int64_t count = least(step, part.last - first);
          if (expander) expander->next(count, buffer);
          const int64_t* groups = expander ? buffer : line.read(first, count, buffer);
          if (!kernel(batch,
                      {groups, order == nullptr ? nullptr : order + first, first, count, grouped.groups, ascends}))
            complete = false;
        }
        end_streaming();
      });
  if (kernel_checks && !complete && !grouped.skip_out_of_range) report_bad_ids(threads, ids);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
