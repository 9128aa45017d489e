// Sorts and merges the axes of put_at_positions.
#pragma once

#include "put_problem.hpp"

namespace strew::detail {

/// Whether one step along `outer` goes as far as all steps along `inner`.
inline bool continues_axis(const put_axis& inner, const put_axis& outer) {
  const put_offsets gap = outer.stride.plus(-inner.extent, inner.stride);
  return (gap.out | gap.values | gap.positions | gap.place) == 0;
}

STREW_DETAIL_COMPILED put_problem::put_problem(const grouping& grouped, const settings& given, const geometry& values,
                                               const geometry& positions, const geometry& out)
    : saved{group_kind::offsets, positions, grouped.axis, grouped.items, grouped.groups, 0, false, {}, "positions"},
      asked(given) {
  for (int k = 0; k < out.rank; ++k) axes.lines = capped_product(axes.lines, k == grouped.axis ? 1 : out.extent[k]);
  if (axes.lines == 0 || (grouped.items == 0 && grouped.groups == 0)) {
    axes.lines = 0;
    return;
  }

  // An empty array may have a null pointer, on which no arithmetic is allowed.
  const auto stride = [&](const geometry& array, int k) {
    return array.extent[grouped.axis] > 0 && array.extent[k] > 1 ? array.stride[k] : 0;
  };
  const auto distance = [](int64_t steps) { return greatest(steps, -steps); };
  put_axis sorted[max_rank - 1];
  int count = 0;
  int64_t places = 1;
  for (int k = out.rank - 1; k >= 0; --k) {
    const bool has_places = k == grouped.axis || saved.varies_along(k);
    const put_axis along{positions.extent[k],
                         {stride(out, k), stride(values, k), stride(positions, k), has_places ? places : 0}};
    if (has_places) places *= along.extent;
    if (k == grouped.axis) {
      axes.groups = along;
    } else if (along.extent > 1) {
      int at = count++;
      for (; at > 0 && distance(sorted[at - 1].stride.out) > distance(along.stride.out); --at)
        sorted[at] = sorted[at - 1];
      sorted[at] = along;
    }
  }
  axes.items = grouped.items;
  axes.item_stride = axes.groups.stride.out;
  axes.groups.stride.out = 0;

  for (int k = 0; k < count; ++k) {
    if (k > 0 && continues_axis(axes.others[axes.rank - 1], sorted[k])) {
      axes.others[axes.rank - 1].extent *= sorted[k].extent;
    } else {
      axes.others[axes.rank++] = sorted[k];
      if (distance(sorted[k].stride.out) < distance(axes.item_stride)) axes.inner_rank = axes.rank;
    }
  }
}

}  // namespace strew::detail
