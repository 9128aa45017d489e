// Lays out the statistics of groups in one block of scratch.
#pragma once

#include <numeric>

#include "stats_tables.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED int64_t columns_of(geometry shape, const grouping& grouped) {
  grouped.order.make_dense(shape);
  return shape.stride[grouped.axis];
}

/// Sets the offsets of dense parts, and returns the bytes of all. A group's narrow rows are moved side by side,
/// since an item reads them all. Counts have other extents, and stay apart.
inline int64_t pack_stats(stats_part* parts, size_t count, const grouping& grouped) {
  const int axis = grouped.axis;
  constexpr int64_t alignment = 256;
  constexpr int64_t widest_shared_row = 128;
  const auto round_up = [](int64_t bytes, int64_t unit) { return capped_product(divide_up(bytes, unit), unit); };
  int64_t row_bytes = 0;
  int64_t unit = 1;
  for (size_t k = 0; k < count; ++k) {
    stats_part& part = parts[k];
    if (part.is_count) continue;
    part.offset = round_up(row_bytes, part.element_bytes);
    row_bytes = capped_sum(part.offset, capped_product(part.shape->stride[axis], part.element_bytes));
    unit = std::lcm(unit, part.element_bytes);
  }
  row_bytes = round_up(row_bytes, unit);

  const auto shares_rows = [&](size_t k) { return !parts[k].is_count && row_bytes <= widest_shared_row; };
  int64_t total = 0;
  for (size_t k = 0; k < count; ++k) {
    if (!shares_rows(k)) continue;
    geometry& shape = *parts[k].shape;
    const int64_t width = shape.stride[axis];
    total = capped_product(shape.size() / width, row_bytes);
    for (int j = 0; j < shape.rank; ++j) {
      if (!grouped.order.is_inside(j, axis))
        shape.stride[j] = capped_product(shape.stride[j] / width, row_bytes / parts[k].element_bytes);
    }
  }
  for (size_t k = 0; k < count; ++k) {
    if (shares_rows(k)) continue;
    parts[k].offset = round_up(total, alignment);
    total = capped_sum(parts[k].offset, capped_product(parts[k].shape->size(), parts[k].element_bytes));
  }
  return total;
}

STREW_DETAIL_COMPILED stats_layout::stats_layout(const grouping& grouped, const geometry& items, int64_t rows)
    : grouped_(grouped), item_shape_(items), rows_(rows) {}

STREW_DETAIL_COMPILED int64_t stats_layout::lay_out(stats_part* parts, size_t count, const argument_list& inputs,
                                                    bool uses_values) {
  const geometry one_column{item_shape_.rank, {1, 1, 1, 1, 1, 1, 1, 1}, {}};
  const geometry counted = without_spare_columns(item_shape_, one_column, grouped_, inputs.counted_axes);
  for (size_t k = 0; k < count; ++k) {
    geometry& shape = *parts[k].shape;
    shape = parts[k].is_count ? counted : item_shape_;
    shape.extent[grouped_.axis] = rows_;
    grouped_.order.make_dense(shape);
  }
  if (!uses_values) item_shape_ = counted;
  return pack_stats(parts, count, grouped_);
}

STREW_DETAIL_COMPILED problem stats_layout::reduction(settings asked, const argument_list& arguments) const {
  asked.keep_empty = false;
  return merge_axes(item_shape_, grouped_, asked, arguments);
}

}  // namespace strew::detail
