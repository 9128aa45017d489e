// Readies the look-ups of lazy items: checks the ids of gathered ones, and finds the groups of expanded ones.
#pragma once

#include "../../items/graph_lookup.hpp"
#include "gather_job.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Lists the group of each expanded item in scratch, and points the node at that list.
template <class Node>
void expand(context& ctx, error_reporter& errors, const settings& asked, Node& node) {
  int64_t* const ids = ctx.scratch.take<int64_t>(node.id_count());
  node.ids = ids;
  const any_groups groups = open_groups(ctx, errors, node.grouped, node.groups(), asked.unchecked);
  if (node.id_count() == 0) return groups.check_later();
  const gather_job job = gpu::make_gather_job<has_ids<typename Node::groups_type>>(ctx, node.numbering(asked), groups);
  number_items(ctx, job, ids, node.id_count(), node.placed.shape);
}

/// Returns the items with their look-ups ready. The ids of gathered items are left to the opening kernel, which
/// reports a bad one. The kernels that read the items only drop it.
template <class Items>
Items with_lookups(context& ctx, error_reporter& errors, const settings& asked, Items items) {
  items.for_each_lookup([&](auto& node) {
    if constexpr (is_graph_lookup<plain_t<decltype(node)>>) {
      check_plan(ctx, node.part.target_plan());  // make_graph has checked and stored its ids.
    } else if constexpr (plain_t<decltype(node)>::is_expanded) {
      gpu::expand(ctx, errors, asked, node);
    } else {
      gpu::open_groups(ctx, errors, node.as_index(asked), node.ids, asked.unchecked).check_later();
    }
  });
  return items;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
