// How many groups a call has, where no array tells.
#pragma once

#include "item_results.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED int64_t count_runs(const group_spec& spec, settings asked, int axis, int64_t items) {
  if (spec.kind == group_kind::size) return divide_up(items, greatest<int64_t>(spec.size, 1));
  asked.dim = axis;  // A negative one counts from the end of the items' axes, not of the groups'.
  return standalone_grouping(spec, asked).groups;
}

STREW_DETAIL_COMPILED bool has_too_many_rows(int64_t rows, const grouping& grouped, const geometry& items) {
  if (grouped.items == 0 || items.size() == 0) return rows > 0;
  const int64_t columns = items.size() / grouped.items / grouped.lines();
  return rows > grouped.items && capped_product(rows - grouped.items, columns) > grouped.items;
}

}  // namespace strew::detail
