// Attention within groups: a softmax of the scores, and the sum of the values that it weighs, in one pass.
#pragma once

#include "verbs/attention.hpp"

namespace strew {

/// out[g, h] = the sum of softmax(scores)[i, h] * values[i, h] over the items of group g. Both may be lazy.
///
/// - Shapes: scores are [n, heads], values [n, heads, d] and out [m, heads, d]; or all without the heads.
/// - With outputs(out, stats) in the place of `out`, stats[g, h] gets the group's largest score, and its sum of
///   exp(score - largest), for attention_backward. It is [m, heads, 2], of float, or of double if any argument is.
/// - An item whose score is -inf, or that is dropped on either side, counts nowhere, even if its value is NaN. A group
///   with none left gives 0, and the stats (-inf, 0). A score of +inf or NaN makes its group's head NaN.
/// - Nothing is stored for an item, but the order of unsorted ids. include_self() and keep_empty() have no effect.
/// - Throws and returns as reduce does. After an error, the outputs are unspecified.
template <class Policy, class Scores, class Values, class Groups, class Out>
void attention(const Policy& policy, const Scores& scores, const Values& values, const Groups& groups, Out&& out,
               const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::attend_items(policy, detail::as_items(scores, "scores"), detail::as_items(values, "values"),
                         detail::groups_inside(groups), detail::as_outputs(out), detail::settings_for<Policy>(opts));
  }
}

}  // namespace strew
