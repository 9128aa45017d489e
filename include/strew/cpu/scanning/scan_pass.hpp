// Shares out the work of the step `scan`.
#pragma once

#include "../../core/backend.hpp"
#include "../runtime/scratch.hpp"
#include "scan_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Checks the groups, which may be of any kind, and then runs the kernels over all items.
void run_scan(const host_context& context, const problem& call, const id_lines& groups, const scan_kernels& kernels);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "scan_pass.inl"
#endif
