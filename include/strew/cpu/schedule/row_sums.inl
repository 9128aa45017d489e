// Cuts the items of row sums into tasks and tiles.
#pragma once

#include "row_sums.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED void run_sum_rows(const team& threads, const problem& call, int64_t column_bytes,
                                        function_ref<void(const batch_index&, interval)> kernel) {
  const layout& merged = call.merged;
  const int64_t row_bytes = capped_sum(capped_product(merged.width, 2 * column_bytes), tuning::item_overhead_bytes);
  const int64_t tile = merged.batches == 1
                           ? size_limit
                           : greatest<int64_t>(tuning::weight_set_tile_bytes / greatest(row_bytes, cache_line), 1);
  const int64_t tiles = divide_up(call.grouped.items, tile);
  threads.for_bytes(capped_product(merged.batches * call.grouped.items, row_bytes))
      .for_line_parts(tiles == 1 ? merged.batches : 1, call.grouped.items, [&](int64_t line, interval part) {
        if (tiles == 1) return kernel(merged.locate(line), part);
        for (int64_t first = part.first; first < part.last; first += tile) {
          for (int64_t b = 0; b < merged.batches; ++b)
            kernel(merged.locate(b), {first, least(first + tile, part.last)});
        }
      });
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
