// Sorted groups as runs of items: where to cut them into tasks, and how to list the runs between two cuts.
//
// Cuts lie on the merge path of items and groups, so a hub and a stretch of empty groups both balance. Within a group
// they fall only a whole number of pieces from its start, so the order of additions does not depend on them.
//
// Nothing here trusts its input. A scan checks each entry that it reads against its two cuts, and returns false before
// it passes on anything that another task might touch. Entries can be out of order only where they change.
#pragma once

#include "../../base/function_ref.hpp"
#include "../../base/target.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The groups before `group` and the items before `item` belong to earlier tasks.
struct cut {
  int64_t group;
  int64_t item;
  bool inside;  // Whether some of this group's items are among them
};

/// Run r is the items from bounds[r] up to bounds[r + 1], of group first_group + groups[r]. The groups ascend.
struct run_block {
  const int64_t* bounds;
  const int64_t* groups;
  int64_t first_group;
  int64_t size;
  int64_t longest;  // At most
};

// index_runs and offset_runs each take one line, and have:
//
//     bool ends_are_valid();             // Whether first() and last() can be trusted
//     bool skips_items();                // Whether ids that are out of range stand before or after those
//     cut first(), last();
//     cut cut_at(diagonal, piece);       // The cut where groups and items add up to about `diagonal`
//     bool scan(from, to, run_sink);     // Lists the runs between two cuts. Returns false for bad ids.

using run_sink = function_ref<void(const run_block&)>;

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
