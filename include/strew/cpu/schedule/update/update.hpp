// Updates some rows of out, at a cost that does not depend on how many others it has.
#pragma once

#include "../../../core/backend.hpp"
#include "../../ids/id_lines.hpp"
#include "../../runtime/scratch.hpp"
#include "../reduction_kernels.hpp"
#include "copy_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Copies the last item of each id to that row.
void put_rows(const host_context& context, const problem& call, const id_lines& ids, const copy_kernels& kernels);

/// Whether items should be added to their rows one by one: rows are wider than a column, and ids seldom repeat and none
/// very often. If the sum `rounds` in float, no group may be long either.
bool adds_in_place(const host_context& context, const problem& call, const id_lines& ids, bool rounds);

void add_in_place(const host_context& context, const problem& call, const id_lines& ids, const copy_kernels& kernels);

/// Reduces into the rows that have items. If out has far more rows than there are items, the unsorted pass runs on the
/// ranks of the ids.
void update_by_ids(const host_context& context, const problem& call, const id_lines& ids,
                   const reduction_kernels& kernels);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "update.inl"
#endif
