// The parts of expanded items that need no types.
#pragma once

#include "expanded.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED group_spec with_leading_axes(group_spec groups, int count) {
  for (int k = 0; k < count && groups.shape.rank > 1; ++k) {
    groups.shape = with_leading_axis(groups.shape, 1, 0);
    if (groups.dim) ++*groups.dim;
  }
  return groups;
}

STREW_DETAIL_COMPILED grouping expansion_grouping(const group_spec& groups, const geometry& items, int64_t table_rows,
                                                  const item_site& site) {
  settings along_axis = site.asked;
  along_axis.dim = site.axis;
  return make_grouping(groups, site.asked, items, reduced_axis(groups, along_axis, items.rank), table_rows);
}

STREW_DETAIL_COMPILED problem numbering_problem(const grouping& grouped, geometry ids, const settings& asked) {
  for (int k = 0; k < ids.rank; ++k) {
    if (k != grouped.axis && ids.extent[k] > 1 && !grouped.varies_along(k)) ids.extent[k] = 1;
  }
  return {grouped, make_layout(ids, grouped, nullptr, 0), asked};
}

}  // namespace strew::detail
