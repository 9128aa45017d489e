// Erases the kind and the type of groups: any of them, or a plan, become id_lines.
#pragma once

#include "../../core/graph_parts.hpp"
#include "check.hpp"
#include "offsets.hpp"
#include "plan.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <group_kind Kind, class Ids>
id_lines lines_of(const grouping& grouped, const id_groups<Kind, Ids>& groups) {
  return {grouped, source_of(groups.ids.first)};
}

inline id_lines lines_of(const grouping& grouped, const equal_groups& /*groups*/) {
  return {grouped, counting_source()};
}

/// The groups as an index, offsets or starts. Lengths become offsets in `memory`.
template <class Groups>
id_lines read_groups([[maybe_unused]] const team& threads, const grouping& grouped,
                     [[maybe_unused]] const settings& asked, [[maybe_unused]] const Groups& groups,
                     [[maybe_unused]] scratch& memory) {
  if constexpr (std::is_same_v<Groups, host_plan>) {
    return plan_ids(threads, groups, grouped);
  } else if constexpr (is_presorted<Groups>) {
    return plan_offsets(threads, groups.plan(), grouped, memory);
  } else if constexpr (Groups::kind == group_kind::size) {
    return equal_group_offsets(grouped);
  } else if constexpr (Groups::kind == group_kind::lengths) {
    memory.allocate(capped_product(offset_count(grouped), sizeof(int64_t)));
    return offsets_of_lengths(threads, lines_of(grouped, groups), memory.data<int64_t>());
  } else {
    if (!grouped.padding.is_set) return lines_of(grouped, groups);
    return without_padding(threads, lines_of(grouped, groups), asked);
  }
}

/// All that the kernels of a reduction depend on in its groups. Only the passes that a call can take are compiled.
enum class item_order {
  by_ids,         // Each item comes with its group
  by_sorted_ids,  // Groups come as runs of items, but for tiny ones
  by_offsets,     // Groups come as runs
  by_plan,        // Likewise, perhaps through a permutation
};

template <class Groups>
constexpr item_order item_order_of() {
  if constexpr (std::is_same_v<Groups, host_plan>) {
    return item_order::by_plan;
  } else {
    if (Groups::kind == group_kind::index) return item_order::by_ids;
    return Groups::kind == group_kind::sorted_index ? item_order::by_sorted_ids : item_order::by_offsets;
  }
}

}  // namespace strew::detail::STREW_DETAIL_CPU
