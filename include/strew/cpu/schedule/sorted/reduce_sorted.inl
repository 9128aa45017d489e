// Runs the sorted pass on either kind of runs.
#pragma once

#include "../batches.hpp"
#include "reduce_sorted.hpp"
#include "sorted_pass.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED void reduce_by_sorted_ids(const host_context& context, const problem& call, const id_lines& ids,
                                                const reduction_kernels& kernels, const fused_gather* then) {
  run_batches<sorted_pass<index_runs>>(context, call, reduction_job{call.merged, ids, kernels, then});
}

STREW_DETAIL_COMPILED void reduce_by_offsets(const host_context& context, const problem& call, const id_lines& ids,
                                             const reduction_kernels& kernels, const fused_gather* then) {
  run_batches<sorted_pass<offset_runs>>(context, call, reduction_job{call.merged, ids, kernels, then});
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
