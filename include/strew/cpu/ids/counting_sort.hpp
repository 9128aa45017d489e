// A stable counting sort of unsorted ids, straight into offsets and an order. It moves each item once, and takes a
// quarter of the radix sort's memory.
#pragma once

#include <utility>

#include "../runtime/scratch.hpp"
#include "check.hpp"
#include "offsets.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Each thread keeps a cursor for each group, and those must not outweigh the items.
inline bool suits_counting_sort(const team& threads, const id_lines& index) {
  const int64_t workers = team_for_ids(threads, index).size();
  const int64_t parts = index.grouped.lines() >= workers ? 1 : workers;
  return capped_product(parts, index.grouped.groups) / 2 <= index.grouped.items;
}

/// Sorts one line, of which each thread takes a part. Their rows of `cursors` are `stride` apart.
inline void counting_sort_line(const team& threads, const grouping& grouped, const id_line& ids, int64_t* cursors,
                               int64_t stride, int64_t* offsets, int64_t* order) {
  const int64_t m = grouped.groups;
  const int64_t parts = threads.size();
  const auto for_each_item = [&](auto f) {
    threads.for_each(parts, [&](int64_t k, int /*worker*/) {
      int64_t* const own = cursors + k * stride;
      const int64_t skipped = m;
      for (const id_block block : id_blocks(ids, share(grouped.items, parts, k))) {
        for (int64_t i = 0; i < block.size; ++i)
          f(own[in_range(block[i], skipped) ? block[i] : skipped], block.first + i);
      }
    });
  };
  for (int64_t k = 0; k < parts * stride; ++k) cursors[k] = 0;
  for_each_item([](int64_t& count, int64_t /*position*/) { ++count; });
  for (int64_t g = 0, total = 0; g <= m; ++g) {
    offsets[g] = total;
    for (int64_t k = 0; k < parts; ++k) total += std::exchange(cursors[k * stride + g], total);
  }
  for_each_item([order](int64_t& cursor, int64_t position) { order[cursor++] = position; });
}

/// The ids must have been checked. Skipped ones follow the last offset. `memory` keeps the result.
inline id_lines counting_sort(const host_context& context, const id_lines& index, scratch& memory) {
  const grouping& grouped = index.grouped;
  const int64_t places = capped_product(grouped.lines(), grouped.items);
  memory.allocate(capped_product(capped_sum(places, offset_count(grouped)), sizeof(int64_t)));
  auto* const order = memory.data<int64_t>();
  int64_t* const offsets = order + places;

  const team threads = team_for_ids(context.threads, index);
  const bool by_line = grouped.lines() >= threads.size();
  const int64_t row_bytes = round_to_cache_lines(capped_product(grouped.groups + 1, sizeof(int64_t)));
  const int64_t stride = row_bytes / int64_t{sizeof(int64_t)};
  const scratch cursors(context, capped_product(threads.size(), row_bytes));
  (by_line ? threads : threads.limited_to(1)).for_parts(grouped.lines(), [&](interval lines, int worker) {
    for (int64_t line = lines.first; line < lines.last; ++line) {
      counting_sort_line(by_line ? threads.limited_to(1) : threads, grouped, index.line(line),
                         cursors.data<int64_t>() + worker * stride, stride, offsets + line * (grouped.groups + 1),
                         order + line * grouped.items);
    }
  });
  id_lines sorted = packed_ids(grouped, group_kind::offsets, offsets, grouped.groups + 1);
  sorted.order = order;
  return sorted;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
