// The pass that adds up each item's columns. Work is cut by items.
#pragma once

#include "../../core/backend.hpp"
#include "../runtime/team.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Calls the kernel for all items of all batches. The batches of a few items are done together, since heads share their
/// rows' pages and ids.
void run_sum_rows(const team& threads, const problem& call, int64_t column_bytes,
                  function_ref<void(const batch_index&, interval)> kernel);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "row_sums.inl"
#endif
