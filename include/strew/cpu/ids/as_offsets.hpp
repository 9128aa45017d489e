// Groups of any kind as runs of places, for the passes that take each group whole.
#pragma once

#include "counting_sort.hpp"
#include "offsets.hpp"
#include "plan.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Checked groups of any kind as offsets, with an order if their items are not in it already.
inline id_lines as_offsets(const host_context& context, id_lines groups, const settings& asked, scratch& order_memory,
                           scratch& offset_memory) {
  if (!is_per_item(groups.grouped.kind)) return groups;
  if (groups.grouped.kind == group_kind::index) {
    if (suits_counting_sort(context.threads, groups)) return counting_sort(context, groups, order_memory);
    groups.is_trusted = true;
    groups = sort_in_scratch(context, groups, asked, order_memory);
  }
  offset_memory.allocate(capped_product(offset_count(groups.grouped), sizeof(int64_t)));
  id_lines offsets = offsets_of_sorted(context.threads, groups, offset_memory.data<int64_t>());
  offsets.order = groups.order;
  return offsets;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
