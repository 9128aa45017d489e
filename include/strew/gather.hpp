// The reverse of a reduction: each item gets its group's row.
#pragma once

#include "verbs/gather.hpp"

namespace strew {

/// out[i] = per_group[group of i].
///
/// - Shapes: `out` has the place of reduce's items, and `per_group` that of its output.
/// - An item that is skipped, or in no group, gets 0. include_self() and keep_empty() have no effect.
/// - Throws and returns as reduce does. After an error, `out` is unspecified.
template <class Policy, class Source, class Groups, class Out>
void gather(const Policy& policy, const Source& per_group, const Groups& groups, Out&& out, const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::gather_arrays(policy, detail::as_input(per_group), detail::groups_inside(groups), detail::as_outputs(out),
                          detail::settings_for<Policy>(opts));
  }
}

}  // namespace strew
