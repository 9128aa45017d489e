// From groups of any kind, or a plan, to an id_table.
#pragma once

#include "offsets.hpp"
#include "plan.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <group_kind Kind, class Ids>
id_table table_of(const grouping& grouped, const id_groups<Kind, Ids>& groups) {
  return {grouped, source_of(groups.ids.first)};
}

inline id_table table_of(const grouping& grouped, const equal_groups& /*groups*/) {
  return {grouped, counting_source()};
}

/// Calls f with the groups as an index, offsets or starts.
template <class Groups>
void with_id_table(const context& policy, const grouping& grouped, const settings& asked, const Groups& groups,
                   function_ref<void(const id_table&)> f) {
  if constexpr (std::is_same_v<Groups, host_plan>) {
    f(plan_table(policy.threads, groups, grouped));
  } else if constexpr (Groups::kind == group_kind::size) {
    f(equal_groups_table(grouped));
  } else if constexpr (Groups::kind == group_kind::lengths) {
    const scratch offsets(policy, capped_product(offset_count(grouped), sizeof(int64_t)));
    f(offsets_of_lengths(policy.threads, table_of(grouped, groups), offsets.data<int64_t>()));
  } else {
    f(without_padding(policy.threads, table_of(grouped, groups), asked));
  }
}

/// Whether such groups can come out of with_id_table as that kind. Only the passes that a call can take are compiled.
template <class Groups>
constexpr bool may_become(group_kind kind) {
  if constexpr (std::is_same_v<Groups, host_plan>) {
    return kind != group_kind::index;
  } else {
    return is_per_item(Groups::kind) ? kind == Groups::kind : kind == group_kind::offsets;
  }
}

}  // namespace strew::detail::STREW_DETAIL_CPU
