// Readies the look-ups of lazy items: checks the ids of gathered ones, and finds the groups of expanded ones.
#pragma once

#include "gather.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// A thread for each row of the job, which writes an item's group, or -1.
template <class Lazy = void>
STREW_DETAIL_KERNEL void number_items(gather_job job, int64_t* ids, addressing strides) {
  if (thread_index() >= job.merged.batches * job.rows || job.route.entry.is_shut()) return;
  const auto [batch, row] = split_index(thread_index(), job.merged.batches, job.rows);
  const batch_index index = job.merged.locate(batch);
  row_move move[1];
  gpu::find_moves(job, job.line_of_batch.offset(index), row, 0, move);
  if (move->position >= 0) ids[strides.offset(index) + move->position] = move->group;
}

template <class Node>
void expand(inquiry& checks, const settings& asked, Node& node) {
  context& call = checks.call();
  int64_t* ids = call.scratch.take<int64_t>(node.id_count());
  node.ids = ids;
  gpu::with_groups(checks, node.grouped, node.groups(), [&](auto& groups) {
    if (node.id_count() == 0) {
      groups.checked_entries();
      return;
    }
    const problem task = node.numbering(asked);
    const gather_job job = gpu::make_gather_job(task, groups);
    // Under unchecked(), a bad plan stops only this kernel, and so drops all items.
    if (job.route.entry.plan_word != nullptr) call.fill(ids, 0xff, capped_product(node.id_count(), sizeof(int64_t)));
    call.launch(number_items<std::void_t<Node>>, capped_product(task.merged.batches, job.rows), job, ids,
                task.merged.address(node.placed.shape));
  });
}

/// Kernels drop items with bad ids by themselves. The ids get a pass of their own so that the fault is reported.
template <class Node>
void check_table_ids(inquiry& checks, const settings& asked, const Node& node) {
  gpu::with_groups(checks, node.as_index(asked), node.ids, [](auto& ids) { ids.checked_entries(); });
}

template <class Items>
Items with_lookups(inquiry& checks, const settings& asked, Items items) {
  items.for_each_lookup([&](auto& node) {
    if constexpr (plain_t<decltype(node)>::is_expanded) {
      gpu::expand(checks, asked, node);
    } else {
      gpu::check_table_ids(checks, asked, node);
    }
  });
  return items;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
