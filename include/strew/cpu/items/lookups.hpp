// Readies the look-ups of lazy items: checks the ids of gathered ones, and finds the groups of expanded ones.
#pragma once

#include "../ids/read_groups.hpp"
#include "../schedule/gather.hpp"
#include "row_preparer.hpp"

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
      line[list.position(k)] = has_group ? list.slots[k] : -1;
      complete = both(complete, has_group);
    }
    return complete;
  });
}

/// The index itself, if it is what number_items would write. Ids that are out of range drop their items anyway.
template <class Groups>
const int64_t* as_numbered(const grouping& /*grouped*/, const Groups& /*groups*/) {
  return nullptr;
}

template <group_kind Kind, class Memory>
const int64_t* as_numbered(const grouping& grouped, const id_groups<Kind, array<const int64_t*, Memory>>& groups) {
  return is_per_item(Kind) && !grouped.padding && grouped.lines() == 1 && grouped.ids.stride[grouped.axis] == 1
             ? groups.ids.first
             : nullptr;
}

/// Calls f with the items in the form that kernels read. Throws for a bad id before it does.
template <class Items, class F>
void with_rows(const context& policy, const problem& call, Items items, const F& f) {
  const auto prepare = [&](arena& memory, bool only_measures) {
    const bool checks = !only_measures && !call.asked.unchecked;
    items.for_each_lookup([&](auto& node) {
      if constexpr (!plain_t<decltype(node)>::is_expanded) {
        if (checks) check_ids(policy.threads, table_of(node.as_index(call.asked), node.ids));
      } else if (const int64_t* index = as_numbered(node.grouped, node.groups())) {
        if (checks) check_ids(policy.threads, {node.grouped, source_of(index)});
        node.ids = index;
      } else {
        auto* ids = memory.take<int64_t>(node.id_count());
        if (only_measures) return;
        with_id_table(policy, node.grouped, call.asked, node.groups(), [&](const id_table& groups) {
          number_items(policy.threads, node.numbering(call.asked), groups, node.placed.shape, ids);
        });
        node.ids = ids;
      }
    });
    return row_preparer{policy.threads, call.merged, memory}(items.batches(call.merged));
  };
  arena measure;
  prepare(measure, true);
  const scratch memory(policy, measure.used());
  arena ids(memory.data());
  f(prepare(ids, false));
}

}  // namespace strew::detail::STREW_DETAIL_CPU
