// Reductions of unsorted groups.
#pragma once

#include "../../../core/backend.hpp"
#include "../../ids/id_lines.hpp"
#include "../../runtime/scratch.hpp"
#include "../reduction_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

void reduce_by_ids(const host_context& context, const problem& call, const id_lines& ids,
                   const reduction_kernels& kernels);

/// The same, for states that never round in float. It has less code.
void reduce_exactly_by_ids(const host_context& context, const problem& call, const id_lines& ids,
                           const reduction_kernels& kernels);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "reduce_unsorted.inl"
#endif
