// Readies the look-ups of lazy items: checks the ids of gathered ones, and finds the groups of expanded ones.
#pragma once

#include "gather.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// A thread for each row of the job, which writes an item's group, or -1.
template <class Lazy = void>
STREW_DETAIL_KERNEL void number_items(gather_job job, int64_t* ids, addressing strides) {
  if (thread_index() >= job.merged.batches * job.rows || job.path.abort.is_set()) return;
  const auto [batch, row] = split_index(thread_index(), job.merged.batches, job.rows);
  const batch_index index = job.merged.locate(batch);
  row_move move[1];
  gpu::find_moves(job, job.line_of_batch.offset(index), row, 0, move);
  if (move->position >= 0) ids[strides.offset(index) + move->position] = move->group;
}

template <class Node>
void expand(error_reporter& errors, const settings& asked, Node& node) {
  context& ctx = errors.ctx();
  int64_t* ids = ctx.scratch.take<int64_t>(node.id_count());
  node.ids = ids;
  gpu::with_groups(errors, node.grouped, node.groups(), [&](auto& groups) {
    if (node.id_count() == 0) {
      groups.checked_entries();
      return;
    }
    const problem call = node.numbering(asked);
    const gather_job job = gpu::make_gather_job(call, groups);
    // Under unchecked(), a bad plan stops only this kernel, and so drops all items.
    if (job.path.abort.plan_word != nullptr) ctx.fill(ids, 0xff, capped_product(node.id_count(), sizeof(int64_t)));
    ctx.launch(number_items<std::void_t<Node>>, capped_product(call.merged.batches, job.rows), job, ids,
               call.merged.address(node.placed.shape));
  });
}

/// Kernels drop items with bad ids by themselves. The ids get a pass of their own so that the fault is reported.
template <class Node>
void check_table_ids(error_reporter& errors, const settings& asked, const Node& node) {
  gpu::with_groups(errors, node.as_index(asked), node.ids, [](auto& ids) { ids.checked_entries(); });
}

template <class Items>
Items with_lookups(error_reporter& errors, const settings& asked, Items items) {
  items.for_each_lookup([&](auto& node) {
    if constexpr (plain_t<decltype(node)>::is_expanded) {
      gpu::expand(errors, asked, node);
    } else {
      gpu::check_table_ids(errors, asked, node);
    }
  });
  return items;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
