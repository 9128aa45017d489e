// Runs the unsorted pass.
#pragma once

#include "reduce_unsorted.hpp"
#include "unsorted_pass.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED void reduce_by_ids(const host_context& context, const problem& call, const id_lines& ids,
                                         const reduction_kernels& kernels) {
  const id_lines sized = with_group_sizes(context, call, ids, kernels);
  run_unsorted_pass(context, call, {{call.merged, sized, kernels}, &unsorted_pass::fold_in_pieces});
}

STREW_DETAIL_COMPILED void reduce_exactly_by_ids(const host_context& context, const problem& call, const id_lines& ids,
                                                 const reduction_kernels& kernels) {
  run_unsorted_pass(context, call, {{call.merged, ids, kernels}});
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
