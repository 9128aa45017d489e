// Lays out the statistics of groups in one block of scratch.
#pragma once

#include <numeric>

#include "stats_tables.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED int64_t columns_of(geometry shape, int axis) {
  shape.make_row_major();
  return shape.stride[axis];
}

STREW_DETAIL_COMPILED geometry shape_for_counts(const geometry& items, const grouping& grouped, unsigned counted_axes) {
  const geometry one_column{items.rank, {1, 1, 1, 1, 1, 1, 1, 1}, {}};
  return without_spare_columns(items, one_column, grouped, counted_axes);
}

STREW_DETAIL_COMPILED int64_t lay_out_stats(stats_part* parts, size_t count, int axis, int64_t rows) {
  constexpr int64_t alignment = 256;
  constexpr int64_t widest_shared_row = 128;
  const auto round_up = [](int64_t bytes, int64_t unit) { return capped_product(divide_up(bytes, unit), unit); };
  const auto columns = [&](size_t k) { return parts[k].shape.stride[axis]; };
  int64_t row_bytes = 0;
  int64_t unit = 1;
  for (size_t k = 0; k < count; ++k) {
    stats_part& part = parts[k];
    part.shape.extent[axis] = rows;
    part.shape.make_row_major();
    if (part.is_count) continue;
    part.offset = round_up(row_bytes, part.element_bytes);
    row_bytes = capped_sum(part.offset, capped_product(columns(k), part.element_bytes));
    unit = std::lcm(unit, part.element_bytes);
  }
  row_bytes = round_up(row_bytes, unit);

  const auto shares_rows = [&](size_t k) { return !parts[k].is_count && row_bytes <= widest_shared_row; };
  int64_t total = 0;
  for (size_t k = 0; k < count; ++k) {
    if (!shares_rows(k)) continue;
    const int64_t width = columns(k);
    total = capped_product(parts[k].shape.size() / width, row_bytes);
    for (int j = 0; j <= axis; ++j)
      parts[k].shape.stride[j] = capped_product(parts[k].shape.stride[j] / width, row_bytes / parts[k].element_bytes);
  }
  for (size_t k = 0; k < count; ++k) {
    if (shares_rows(k)) continue;
    parts[k].offset = round_up(total, alignment);
    total = capped_sum(parts[k].offset, capped_product(parts[k].shape.size(), parts[k].element_bytes));
  }
  return total;
}

}  // namespace strew::detail
