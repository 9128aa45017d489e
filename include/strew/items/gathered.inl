// The parts of gathered items that need no types.
#pragma once

#include "gathered.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED grouping table_index(group_spec ids, int64_t table_rows, settings asked) {
  ids.count = table_rows;
  asked.dim.reset();  // The call's dim names an axis of the items, not of the ids.
  grouping grouped = standalone_grouping(ids, asked);
  grouped.name = "ids";
  return grouped;
}

}  // namespace strew::detail
