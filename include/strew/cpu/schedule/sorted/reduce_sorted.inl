// Runs the sorted pass on either kind of runs.
#pragma once

#include "../batches.hpp"
#include "reduce_sorted.hpp"
#include "renumbering_kernels.hpp"
#include "short_batches.hpp"
#include "sorted_pass.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED void reduce_by_sorted_ids(const host_context& context, const problem& call, const id_lines& ids,
                                                const reduction_kernels& kernels, const fused_gather* then) {
  const reduction_job work{call.merged, ids, kernels, then};
  if (short_batches::suit(work)) return short_batches::reduce(context, call, work);
  run_batches<sorted_pass<index_runs>>(context, call, work);
}

STREW_DETAIL_COMPILED void reduce_by_offsets(const host_context& context, const problem& call, const id_lines& ids,
                                             const reduction_kernels& kernels, const fused_gather* then) {
  if (ids.rows_of_groups != nullptr) {
    const renumbering_kernels renumbering(kernels, ids.rows_of_groups);
    return run_batches<sorted_pass<offset_runs>>(context, call, reduction_job{call.merged, ids, renumbering});
  }
  const reduction_job work{call.merged, ids, kernels, then};
  if (short_batches::suit(work)) return short_batches::reduce(context, call, work);
  run_batches<sorted_pass<offset_runs>>(context, call, work);
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
