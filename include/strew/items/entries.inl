// Places arrays of ids and weights on the items' axes.
#pragma once

#include "entries.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED entry_placement entry_placement::flat(const char* name, const geometry& source, int axis) {
  entry_placement placed;
  placed.shape.rank = axis + 1;
  for (int k = 0; k < axis; ++k) placed.shape.extent[k] = 1;
  placed.shape.extent[axis] = source.size();
  int64_t& step = placed.shape.stride[axis];
  int64_t inner = 1;  // How many entries the axes after k hold
  for (int k = source.rank - 1; k >= 0 && placed.shape.extent[axis] > 0; inner *= source.extent[k--]) {
    const int64_t stride = source.stride[k];
    const auto continues = [&](int64_t base, int64_t steps) { return stride % steps == 0 && stride / steps == base; };
    if (source.extent[k] == 1) continue;
    if (inner == 1) {
      step = stride;
    } else if (placed.fold == 0 && !continues(step, inner)) {
      placed.fold = inner;
      placed.fold_stride = stride;
    } else if (placed.fold != 0 && !continues(placed.fold_stride, inner / placed.fold)) {
      fail<shape_error>({name, " has extents ", to_text(source), " and strides ", to_text(source.stride, source.rank),
                         ", but must be laid out as a vector or a matrix"});
    }
  }
  return placed;
}

STREW_DETAIL_COMPILED entry_placement entry_placement::of_weights(const geometry& weights, bool is_flat,
                                                                  const geometry& items, const item_site& site) {
  if (is_flat) {
    if (items.rank > 1 && weights.size() != site.count && weights.size() == items.size()) {
      fail<shape_error>({"weights has ", weights.size(), " entries, but there are ", site.count, " items of shape ",
                         to_text(items), needs_a_view});
    }
    check_item_count("weights", weights.size(), site);
    return flat("weights", weights, site.axis);
  }
  bool fits = weights.rank <= items.rank;
  for (int k = 0; fits && k < weights.rank; ++k) fits = weights.extent[k] == 1 || weights.extent[k] == items.extent[k];
  if (!fits) {
    fail<shape_error>({"weights has shape ", to_text(weights), " and the items ", to_text(items), ": it must be [",
                       items.extent[site.axis], "], or the shape of the ids, or agree with the items' leading axes"});
  }
  return {weights};
}

STREW_DETAIL_COMPILED entry_placement entry_placement::of_lazy_weights(geometry weights, const geometry& items,
                                                                       const item_site& site) {
  weights.make_row_major();  // They vary along every axis that has several.
  return of_weights(weights, false, items, site);
}

STREW_DETAIL_COMPILED int64_t entry_placement::count(int axis) const {
  if (shape.is_empty()) return 0;
  return axis < shape.rank ? shape.extent[axis] : 1;
}

}  // namespace strew::detail
