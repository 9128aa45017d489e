// Lists each item with its group, for a kernel that writes the item's row. Work is cut by items, so skew does not
// matter.
#pragma once

#include <atomic>

#include "../core/backend.hpp"
#include "check.hpp"
#include "gather_kernels.hpp"
#include "offsets.hpp"
#include "stream_out.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Returns false if a slot was outside the table.
using list_kernel = function_ref<bool(const batch_index&, const item_list&)>;

STREW_DETAIL_NOINLINE inline void list_items(const team& threads, const problem& call, const id_table& ids,
                                             int64_t value_bytes, list_kernel kernel) {
  const grouping& how = ids.how;
  const bool kernel_checks = how.kind == group_kind::index && !call.merged.is_empty() && !call.asked.overwrites_input;
  if (!kernel_checks && !ids.is_trusted && !call.asked.unchecked) check_ids(threads, ids);
  if (call.merged.is_empty()) return;

  const addressing id_strides = call.merged.address(how.ids);
  const int64_t item_bytes = capped_sum(capped_product(call.merged.width, value_bytes), tuning::item_overhead_bytes);
  std::atomic<bool> complete{true};
  threads.for_bytes(capped_product(call.merged.batches * how.items, item_bytes))
      .for_line_parts(call.merged.batches, how.items, [&](int64_t b, interval part) {
        const batch_index batch = call.merged.locate(b);
        const id_line line = ids.line_at(id_strides.offset(batch));
        const int64_t* order = ids.order_of(line);
        const bool ascends = how.kind != group_kind::index && order == nullptr;
        std::optional<offset_expander> expander;
        if (!is_per_item(how.kind)) expander.emplace(line, how.groups, part.first);
        const int64_t step = !expander && line.is_direct() ? size_limit : tuning::block;
        int64_t buffer[tuning::block];
        for (int64_t first = part.first; first < part.last; first += step) {
          const int64_t count = least(step, part.last - first);
          if (expander) expander->next(count, buffer);
          const int64_t* groups = expander ? buffer : line.read(first, count, buffer);
          if (!kernel(batch, {groups, order == nullptr ? nullptr : order + first, first, count, how.groups, ascends}))
            complete = false;
        }
        end_streaming();
      });
  if (kernel_checks && !complete && !how.skip_out_of_range) report_bad_ids(threads, ids);
}

/// `out.first` is null unless it is plain memory. If it is large and dense, rows are put together in the first-level
/// cache and streamed out, which saves reading them first.
STREW_DETAIL_NOINLINE inline void run_gather(const team& threads, const problem& call, const id_table& ids,
                                             const raw_output& out, gather_function kernel, const void* typed) {
  const int64_t width = call.merged.width;
  const int64_t row_bytes = capped_product(width, out.element_bytes);
  const bool is_dense = out.first != nullptr && out.strides->row == width && (width == 1 || out.strides->column == 1);
  const bool streams = is_dense && ids.order == nullptr && !call.asked.overwrites_input && has_streaming_stores() &&
                       row_bytes <= tuning::staging_bytes &&
                       capped_product(call.how.items, row_bytes) >= tuning::streaming_bytes;
  list_items(threads, call, ids, out.element_bytes, [&](const batch_index& batch, const item_list& list) {
    if (!streams) return kernel(typed, {batch, list, {0, list.size}, nullptr});
    alignas(cache_line) std::byte staging[tuning::staging_bytes];
    std::byte* rows = out.first + out.strides->offset(batch) * out.element_bytes + list.first_position * row_bytes;
    const int64_t window = greatest<int64_t>(tuning::gather_staging_bytes / row_bytes, 1);
    bool complete = true;
    for (int64_t first = 0; first < list.size; first += window) {
      const interval part{first, least(first + window, list.size)};
      complete &= kernel(typed, {batch, list, part, staging});
      stream_out(rows + first * row_bytes, staging, static_cast<size_t>(part.size() * row_bytes));
    }
    return complete;
  });
}

template <class Table, class Out>
void gather_table(const team& threads, const problem& call, const id_table& ids, const Table& table, const Out& out,
                  const typename Out::value_type& fallback) {
  using value = typename Out::value_type;
  raw_output raw{nullptr, sizeof(value), &out.strides};
  if constexpr (Out::is_addressable && std::is_trivially_copyable_v<value> && alignof(value) <= cache_line)
    raw.first = reinterpret_cast<std::byte*>(out.first);
  const gather_call<Table, Out> typed{table, out, fallback, call.merged.width};
  run_gather(threads, call, ids, raw, choose_gather(typed), &typed);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
