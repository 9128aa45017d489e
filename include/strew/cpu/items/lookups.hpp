// Readies the look-ups of lazy items: checks the ids of gathered ones, and finds the groups of expanded ones.
#pragma once

#include "../../items/graph_lookup.hpp"
#include "../ids/id_scan.hpp"
#include "../ids/read_groups.hpp"
#include "../schedule/gather.hpp"
#include "row_preparer.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The index itself, if it is what number_items would write. Ids that are out of range drop their items anyway.
template <class Groups>
const int64_t* as_numbered(const grouping& /*grouped*/, const Groups& /*groups*/) {
  return nullptr;
}

template <group_kind Kind, class Memory>
const int64_t* as_numbered(const grouping& grouped, const id_groups<Kind, array<const int64_t*, Memory>>& groups) {
  return is_per_item(Kind) && !grouped.padding.is_set && grouped.lines() == 1 && grouped.ids.stride[grouped.axis] == 1
             ? groups.ids.first
             : nullptr;
}

/// Whether ids are a vector of at most a block, all in [0, limit). For so few, setting up check_ids costs more than the
/// check.
STREW_DETAIL_NOINLINE inline bool are_few_and_in_range(const id_source& source, const geometry& shape, int64_t limit) {
  const int64_t count = shape.extent[0];
  if (shape.rank > 1 || count <= 0 || count > tuning::block) return false;
  if (source.direct != nullptr && shape.stride[0] == 1) return all_in_range(source.direct, count, limit);
  int64_t decoded[tuning::block];
  source.decode(source.origin, 0, shape.stride[0], count, decoded);
  return all_in_range(decoded, count, limit);
}

/// The items in the form that kernels read. They may refer to `items`, and to `memory`. Throws for a bad id.
template <class Items>
auto read_items(const host_context& context, const problem& call, Items& items, scratch_pile& memory) {
  const team& threads = context.threads;
  const bool checks = !call.asked.unchecked;
  items.for_each_lookup([&](auto& node) {
    if constexpr (is_graph_lookup<plain_t<decltype(node)>>) {
      return;  // make_graph has checked and stored its ids.
    } else if constexpr (!plain_t<decltype(node)>::is_expanded) {
      if (checks && !are_few_and_in_range(source_of(node.ids.ids.first), node.ids.ids.shape, node.table_rows))
        check_ids(threads, lines_of(node.as_index(call.asked), node.ids));
    } else if (const int64_t* index = as_numbered(node.grouped, node.groups())) {
      if (checks) check_ids(threads, {node.grouped, source_of(index)});
      node.ids = index;
    } else {
      auto* ids = memory.take<int64_t>(node.id_count());
      scratch offsets(context);
      const id_lines groups = read_groups(threads, node.grouped, call.asked, node.groups(), offsets);
      number_items(threads, node.numbering(call.asked), groups, node.placed.shape, ids);
      node.ids = ids;
    }
  });
  return row_preparer{threads, call.merged, memory}(items.batches(call.merged));
}

}  // namespace strew::detail::STREW_DETAIL_CPU
