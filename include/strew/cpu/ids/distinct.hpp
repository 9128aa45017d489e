// Finds the distinct ids of each line, in time and memory that do not depend on how large they are.
#pragma once

#include "../../core/keys.hpp"
#include "../runtime/scratch.hpp"
#include "id_lines.hpp"
#include "plan.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Checks the ids, and ranks them. The result lives in `lasting`, and its `groups` are the ranks.
distinct_groups<const int64_t*> rank_ids(const host_context& context, const id_lines& index, const settings& asked,
                                         scratch_pile& lasting);

/// Like rank_ids for one line, less the ids that only dropped items have. `find_present` raises the flags of those
/// among some items that a batch has.
distinct_groups<const int64_t*> rank_present(
    const host_context& context, const problem& call, const id_lines& index,
    function_ref<void(const batch_index&, interval, bool* is_present)> find_present, scratch_pile& lasting);

/// The same items in the same order, with ranks in `lasting` for their ids. A plan of offsets has no spare groups to
/// speak of, and stays as it is. The distinct ids are not listed.
distinct_groups<host_plan> rank_plan(const host_plan& stored, const grouping& grouped, scratch_pile& lasting);

/// Groups by rank take the kernels that their ids would have taken.
template <group_kind Kind>
using rank_groups = id_groups<Kind, array<const int64_t*>>;

template <group_kind Kind>
distinct_groups<rank_groups<Kind>> as_groups(const distinct_groups<const int64_t*>& found) {
  return {
      found.grouped, {{found.groups, found.grouped.ids}, found.grouped.groups}, found.room, found.ids, found.counts};
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "distinct.inl"
#endif
