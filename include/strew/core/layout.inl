// Finds the axes that merge into columns.
#pragma once

#include "layout.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED addressing layout::address(const geometry& array) const {
  const auto step = [&](int k) { return k >= 0 && array.varies_along(k) ? array.stride[k] : 0; };
  addressing result{{}, step(axis), step(column_axis)};
  for (int k = 0; k < batch_rank; ++k) result.batch[k] = step(batch_axis[k]);
  return result;
}

STREW_DETAIL_COMPILED layout make_layout(const geometry& shape, const grouping& grouped, const geometry* const* arrays,
                                         size_t count, unsigned batch_axes) {
  layout merged;
  merged.axis = grouped.axis;
  const auto continues_columns = [&](int k) {
    for (size_t j = 0; j < count; ++j) {
      const geometry& array = *arrays[j];
      const int64_t outer = array.varies_along(k) ? array.stride[k] : 0;
      const int64_t inner = array.varies_along(merged.column_axis) ? array.stride[merged.column_axis] : 0;
      if (outer % merged.width != 0 || outer / merged.width != inner) return false;
    }
    return true;
  };
  bool is_inside = true;
  for (int place = max_rank - 1; place >= 0; --place) {
    const int k = grouped.order.axis_at[place];
    is_inside = is_inside && k != grouped.axis;
    if (k >= shape.rank || k == grouped.axis || shape.extent[k] == 1) continue;
    const int64_t extent = shape.extent[k];
    if (is_inside && grouped.varies_along(k)) merged.inner_lines *= extent;
    const bool is_shared = is_inside && extent > 0 && !grouped.varies_along(k) && (batch_axes >> k & 1U) == 0;
    if (is_shared) merged.full_width *= extent;
    if (is_shared && (merged.column_axis < 0 || continues_columns(k))) {
      if (merged.column_axis < 0) merged.column_axis = k;
      merged.width *= extent;
    } else {
      if (is_shared) merged.split_axes |= 1U << k;
      merged.batch_axis[merged.batch_rank] = k;
      merged.batch_extent[merged.batch_rank++] = extent;
      merged.batches *= extent;
    }
  }
  return merged;
}

}  // namespace strew::detail
