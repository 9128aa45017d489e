// Reductions of sorted groups. Each gathers from its results as it goes, unless `then` is null.
#pragma once

#include "../../ids/id_lines.hpp"
#include "../../runtime/scratch.hpp"
#include "../reduction_kernels.hpp"
#include "fused_gather.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

void reduce_by_sorted_ids(const host_context& context, const problem& call, const id_lines& ids,
                          const reduction_kernels& kernels, const fused_gather* then);

void reduce_by_offsets(const host_context& context, const problem& call, const id_lines& ids,
                       const reduction_kernels& kernels, const fused_gather* then);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "reduce_sorted.inl"
#endif
