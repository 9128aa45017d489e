// Running reductions within groups.
#pragma once

#include "verbs/scan.hpp"

namespace strew {

/// out[i] = the reduction of the items of i's group, up to and including item i.
///
/// - Shapes: `out` has that of the items, and may be the same array. Groups need not state their number.
/// - The reducer is any that has one output. It may be left out even where options follow.
/// - An item that is dropped or in no group gets 0.
/// - Throws and returns as reduce does. include_self() and keep_empty() are errors. A call in place that throws has
/// changed nothing.
template <class Policy, class Items, class Groups, class Out, class Reducer = sum<>>
void inclusive_scan(const Policy& policy, const Items& items, const Groups& groups, Out&& out,
                    const Reducer& reducer = {}, const detail::options_after<Reducer>& opts = {}) {
  detail::scan_of(policy, items, groups, out, reducer, opts, detail::scan_kind::inclusive);
}

/// Likewise without item i itself. A group's first item gets the result of an empty group.
template <class Policy, class Items, class Groups, class Out, class Reducer = sum<>>
void exclusive_scan(const Policy& policy, const Items& items, const Groups& groups, Out&& out,
                    const Reducer& reducer = {}, const detail::options_after<Reducer>& opts = {}) {
  detail::scan_of(policy, items, groups, out, reducer, opts, detail::scan_kind::exclusive);
}

}  // namespace strew
