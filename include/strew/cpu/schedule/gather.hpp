// Lists each item with its group, for a kernel that writes the item's row. Work is cut by items, so skew does not
// matter.
#pragma once

#include "../../core/backend.hpp"
#include "../ids/id_lines.hpp"
#include "../runtime/team.hpp"
#include "work_lists.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Returns false if a slot was outside the table.
using list_kernel = function_ref<bool(const batch_index&, const item_list&)>;

/// Checks the ids, and hands all items to the kernel, with their groups for slots. Each has `value_bytes` a column.
void list_items(const team& threads, const problem& call, const id_lines& ids, int64_t value_bytes, list_kernel kernel);

/// Writes each item's group, or -1, to an array of the shape `placed`.
void number_items(const team& threads, const problem& call, const id_lines& groups, const geometry& placed,
                  int64_t* ids);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "gather.inl"
#endif
