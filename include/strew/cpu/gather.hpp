// Copies each group's row to its items. Work is cut by items, so skew does not matter.
#pragma once

#include <atomic>
#include <cstring>

#include "../core/backend.hpp"
#include "check.hpp"
#include "kernel_frame.hpp"
#include "offsets.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Gives each listed item the row of its slot, or zeros. Returns false if any got zeros.
using gather_kernel = function_ref<bool(const batch_index&, const item_list&)>;

template <class From, class To>
STREW_DETAIL_ALWAYS_INLINE void copy_row(const strided_row<From>& from, const strided_row<To>& to, int64_t width) {
  using value = iterator_value_t<To>;
  int64_t column = 0;
  if constexpr (std::is_same_v<From, const value*> && std::is_pointer_v<To> && std::is_trivially_copyable_v<value>) {
    constexpr int64_t lanes = greatest<int64_t>(16 / sizeof(value), 1);
    for (; from.stride == 1 && to.stride == 1 && column + lanes <= width; column += lanes) {
      std::memcpy(static_cast<void*>(to.first + column), from.first + column, lanes * sizeof(value));
    }
  }
  for (; column < width; ++column) to.template store<one_lane<>>(column, from.template load<one_lane<>>(column));
}

template <class Source, class Out>
bool gather_rows(const Source source, const Out out, int64_t width, const item_list list) {
  bool complete = true;
  for (int64_t k = 0; k < list.size; ++k) {
    const auto to = out[list.positions == nullptr ? list.first_position + k : list.positions[k]];
    const int64_t later = list.slots[least(k + tuning::prefetch_rows, list.size - 1)];
    if (width > 1) source.locate(later, first_column);
    if (in_range(list.slots[k], list.table_size)) {
      copy_row(source[list.slots[k]], to, width);
    } else {
      complete = false;
      for (int64_t column = 0; column < width; ++column)
        to.template store<one_lane<>>(column, typename Out::value_type{});
    }
  }
  return complete;
}

STREW_DETAIL_NOINLINE inline void run_gather(const team& threads, const problem& call, const id_table& ids,
                                             int64_t value_bytes, gather_kernel kernel) {
  const grouping& how = ids.how;
  const bool kernel_checks = how.kind == group_kind::index && !call.merged.is_empty();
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
        std::optional<offset_expander> expander;
        if (!is_per_item(how.kind)) expander.emplace(line, how.groups, part.first);
        int64_t buffer[tuning::block];
        for (int64_t first = part.first; first < part.last; first += tuning::block) {
          const int64_t count = least(tuning::block, part.last - first);
          if (expander) expander->next(count, buffer);
          const int64_t* groups = expander ? buffer : line.read(first, count, buffer);
          if (!kernel(batch, {groups, order == nullptr ? nullptr : order + first, first, count, how.groups}))
            complete = false;
        }
      });
  if (kernel_checks && !complete && !how.skip_out_of_range) report_bad_ids(threads, ids);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
