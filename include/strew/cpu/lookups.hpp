// Readies the look-ups of lazy items: checks the ids of gathered ones, and finds the groups of expanded ones.
#pragma once

#include "drop_report.hpp"
#include "gather.hpp"
#include "group_tables.hpp"
#include "plain_lines.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Writes each item's group, or -1.
inline void number_items(const team& threads, const problem& call, const id_table& groups, const geometry& placed,
                         int64_t* ids) {
  const addressing strides = call.merged.address(placed);
  list_items(threads, call, groups, sizeof(int64_t), [&](const batch_index& batch, const item_list& list) {
    int64_t* line = ids + strides.offset(batch);
    bool complete = true;
    for (int64_t k = 0; k < list.size; ++k) {
      const bool has_group = in_range(list.slots[k], list.table_size);
      line[list.positions == nullptr ? list.first_position + k : list.positions[k]] = has_group ? list.slots[k] : -1;
      complete = both(complete, has_group);
    }
    return complete;
  });
}

/// Throws for the first bad id of gathered items.
template <class Items>
void check_lookups(const team& threads, const settings& asked, Items& items) {
  items.for_each_lookup([&](const auto& node) {
    if constexpr (!plain_t<decltype(node)>::is_expanded) {
      if (!asked.unchecked) check_ids(threads, table_of(node.as_index(asked), node.ids));
    }
  });
}

/// Whether a table is itself looked up. Kernels then come to only some of its ids.
template <class Items>
bool nests_lookups(Items& items) {
  bool nests = false;
  items.for_each_lookup([&](auto& node) { node.table.for_each_lookup([&](const auto& /*inner*/) { nests = true; }); });
  return nests;
}

/// Whether a reduction is sure to come to every item, unless it throws for its groups.
inline bool folds_every_item(const problem& call, const id_table& groups) {
  const grouping& how = groups.how;
  if (call.merged.is_empty() || how.groups == 0 || how.items == 0) return false;
  const id_line line = groups.line(0);
  if (how.kind == group_kind::index) return !how.skip_out_of_range;
  if (how.kind == group_kind::sorted_index) return line[0] >= 0 && line[how.items - 1] < how.groups;
  return line[0] == 0 && line[how.groups] == how.items;
}

/// Calls f with the items in the form that kernels read, and throws for a bad id before it does.
///
/// Kernels drop such an item anyway. So if f comes to every item and tells `drops`, the ids are checked afterwards, and
/// only if it has dropped any.
template <class Items, class F>
void with_rows(const context& policy, const problem& call, Items items, const F& f,
               const drop_report* drops = nullptr) {
  const auto prepare = [&](arena& memory, bool only_measures) {
    items.for_each_lookup([&](auto& node) {
      if constexpr (plain_t<decltype(node)>::is_expanded) {
        auto* ids = memory.take<int64_t>(node.id_count());
        if (only_measures) return;
        with_id_table(policy, node.how, call.asked, node.groups(), [&](const id_table& groups) {
          number_items(policy.threads, node.numbering(call.asked), groups, node.placed.shape, ids);
        });
        node.ids = ids;
      }
    });
    return line_flattener(policy.threads, memory)(items.batches(call.merged), call.how.items);
  };
  const bool checks_first = drops == nullptr || call.asked.accumulates() || nests_lookups(items);
  if (checks_first) check_lookups(policy.threads, call.asked, items);
  arena measure;
  prepare(measure, true);
  const scratch memory(policy, measure.used());
  arena ids(memory.data());
  f(prepare(ids, false));
  if (!checks_first && drops->any()) check_lookups(policy.threads, call.asked, items);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
