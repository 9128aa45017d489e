// The bodies of gather_job.cuh.
#pragma once

#include "gather_job.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

STREW_DETAIL_CUDA_COMPILED gather_job gather_by_ids(const problem& call, const any_groups& groups) {
  gather_job job{call.merged, lines_of_batches(call), groups.source, {}, {}, call.grouped.items};
  if (call.asked.unchecked || call.asked.overwrites_input) {
    groups.check_later();
    job.path.abort = groups.abort();
  } else {
    job.checker = groups.checker();
  }
  return job;
}

STREW_DETAIL_CUDA_COMPILED gather_job gather_by_path(context& ctx, const problem& call, const any_groups& groups) {
  const merge_path path = path_of_sorted(ctx, groups, ctx.scratch);
  return {call.merged, lines_of_batches(call), groups.source, {}, path, path.steps};
}

/// Writes each item's group, or -1. A thread takes one row of the job.
template <class...>
STREW_DETAIL_KERNEL void write_item_groups(gather_job job, int64_t* ids, addressing strides) {
  if (thread_index() >= job.merged.batches * job.rows || job.path.abort.is_set()) return;
  const auto [batch, row] = split_index(thread_index(), job.merged.batches, job.rows);
  const batch_index index = job.merged.locate(batch);
  row_move move[1];
  gpu::find_moves(job, job.line_of_batch.offset(index), row, 0, move);
  if (move->position >= 0) ids[strides.offset(index) + move->position] = move->group;
}

STREW_DETAIL_CUDA_COMPILED void number_items(const context& ctx, const gather_job& job, int64_t* ids, int64_t count,
                                             const geometry& shape) {
  // Under unchecked(), a bad plan stops only this kernel, and so drops all items.
  if (job.path.abort.plan_word != nullptr) ctx.fill(ids, 0xff, capped_product(count, sizeof(int64_t)));
  ctx.launch(write_item_groups<>, capped_product(job.merged.batches, job.rows), job, ids, job.merged.address(shape));
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
