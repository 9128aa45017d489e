// The verb behind scatter, segment reductions and their kin.
#pragma once

#include "verbs/reduce.hpp"

namespace strew {

/// Reduces the items of each group into that group's row of `out`.
///
/// - The items are an array, or the lazy items of items.hpp.
/// - Shapes: `out` has the items' shape, but for the reduced axis, where its extent is the number of groups.
/// - Empty groups get the reducer's value for them. By default `out` is overwritten, and its old values are never read.
/// - Throws shape_error if shapes disagree or `out` overlaps an input or itself, and index_error for bad ids.
///   After an error, `out` is untouched under include_self() or keep_empty(), and otherwise unspecified.
/// - Returns when the policy says so: all but cuda::par_nosync wait for the result.
///
/// The reducer may be left out even where options follow.
template <class Policy, class Items, class Groups, class Out, class Reducer = sum<>,
          class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0>
void reduce(const Policy& policy, const Items& items, const Groups& groups, Out&& out, const Reducer& reducer = {},
            const Options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::reduce_arrays(policy, detail::items_to_reduce<detail::wants_weights<Reducer>>(items),
                          detail::groups_inside(groups), detail::as_outputs(out), detail::chosen_reducer(reducer, opts),
                          detail::settings_for<Policy>(detail::other_options(reducer, opts)));
  }
}

}  // namespace strew
