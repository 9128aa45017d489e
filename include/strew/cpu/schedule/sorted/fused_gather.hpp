// A gather from a sorted reduction's results, which follows it tile by tile while the items are in cache.
#pragma once

#include "../row_writer.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

struct fused_gather {
  const row_writer& write;
  int64_t table_rows;  // Of the reduction's outputs, which are the gather's table
};

/// Whether a sorted call may fuse the two. Not with old values, since those are added only from a state table. And not
/// in place on one column or several lines: a vector then reaches into the next groups, whose items another thread
/// might be overwriting.
inline bool can_fuse_gather(const grouping& grouped, const settings& asked, int64_t columns) {
  return grouped.groups > 0 && !asked.include_self &&
         (!asked.overwrites_input || (columns > 1 && grouped.lines() == 1));
}

/// Whether the batches of a line of ids are tiny, if they have that many rows. `columns` counts those of all lines that
/// lie side by side.
STREW_DETAIL_NOINLINE inline bool has_tiny_lines(const grouping& grouped, int64_t rows, int64_t columns) {
  for (int k = 0; k < grouped.ids.rank; ++k) {
    if (grouped.varies_along(k) && grouped.order.is_inside(k, grouped.axis)) columns /= grouped.ids.extent[k];
  }
  return capped_product(rows, columns) <= tuning::tiny_batch_values;
}

/// Enough rows of a table for the groups that are in flight at once.
///
/// Tiny lines may go by sheets, which have other bits. So even on one thread they get a row for each group, or else so
/// many more rows than items that their ids are ranked.
inline int64_t rows_in_flight(const grouping& grouped, int64_t columns, int threads) {
  const int64_t least_window = has_tiny_lines(grouped, grouped.items, columns)
                                   ? greatest(2 * grouped.items, least(grouped.groups, tuning::tiny_batch_values))
                                   : 0;
  const int64_t window = clamp<int64_t>(greatest(tuning::reread_values / columns, least_window), 1, tuning::block);
  const int64_t least_piece =
      clamp(tuning::piece_values / columns, tuning::min_piece_items, tuning::max_rounded_piece_items);
  return least(window * threads + divide_up(grouped.items, least_piece), grouped.groups);
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
