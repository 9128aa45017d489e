// Quantiles, top-k and sorting within groups, and their gradients.
//
// - Each column is ordered by itself. The items are of any real type, and may be lazy.
// - NaN is the largest, +0 and -0 are equal, and the first of equals comes first.
// - Scratch holds the columns that are being ordered, but never all of wide rows.
// - They throw and return as reduce does. But for argsort, which ignores it, include_self() is an error.
#pragma once

#include "backward/order_gradients.hpp"
#include "verbs/order.hpp"

namespace strew {

/// out[g] = the q-quantile of group g: the item of rank q * (count - 1), or a linear interpolation between two.
///
/// - An empty group gives 0, or keeps its old value under keep_empty(). A group with a NaN gives NaN.
/// - Between integers, into an integer `out`, it rounds down. A q outside [0, 1] is a strew::error.
template <class Policy, class Items, class Groups, class Out>
void quantile(const Policy& policy, const Items& items, const Groups& groups, Out&& out, double q,
              const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::quantile_of(policy, detail::as_items(items, "items"), detail::groups_inside(groups),
                        detail::as_outputs(out), q, detail::settings_for<Policy>(opts));
  }
}

/// The quantile 0.5.
template <class Policy, class Items, class Groups, class Out>
void median(const Policy& policy, const Items& items, const Groups& groups, Out&& out, const options& opts = {}) {
  strew::quantile(policy, items, groups, out, 0.5, opts);
}

/// The k largest items of each group, largest first. `out` is outputs(values, positions).
///
/// - Shapes: both have that of the items, with [m, k] in the place of the reduced axis.
/// - A group with fewer than k items fills up with 0 at position n. Under keep_empty(), an empty one keeps its values.
/// - A type of positions that cannot hold n is a shape_error.
template <class Policy, class Items, class Groups, class Out>
void top_k(const Policy& policy, const Items& items, const Groups& groups, Out&& out, const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::top_k_of(policy, detail::as_items(items, "items"), detail::groups_inside(groups), detail::as_outputs(out),
                     detail::settings_for<Policy>(opts));
  }
}

/// The positions of the items: by group, then by rising value, then by position.
///
/// - Shapes: `positions` has that of the items. Groups need not state their number.
/// - Items that are dropped or in no group come last, by position.
/// - A type of positions that cannot hold n - 1 is a shape_error.
template <class Policy, class Items, class Groups, class Positions>
void argsort(const Policy& policy, const Items& items, const Groups& groups, Positions&& positions,
             const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::argsort_of(policy, detail::as_items(items, "items"), detail::groups_inside(groups),
                       detail::as_outputs(positions), detail::settings_for<Policy>(opts));
  }
}

/// The gradient of each item, for quantile with the same arguments. It ranks the items again.
///
/// - Shapes: `grad_out` has that of `out`, and `grad_items` that of the items, lazy ones too.
/// - The one or two items that made a result share its gradient, by their weights. In a group with a NaN, that is the
///   last NaN. All other items get 0.
template <class Policy, class Items, class Groups, class GradOut, class GradItems>
void quantile_backward(const Policy& policy, const Items& items, const Groups& groups, const GradOut& grad_out,
                       GradItems&& grad_items, double q, const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::quantile_gradient(policy, detail::as_items(items, "items"), detail::groups_inside(groups),
                              detail::as_input(grad_out), detail::as_outputs(grad_items), q,
                              detail::settings_for<Policy>(opts));
  }
}

/// Likewise for median.
template <class Policy, class Items, class Groups, class GradOut, class GradItems>
void median_backward(const Policy& policy, const Items& items, const Groups& groups, const GradOut& grad_out,
                     GradItems&& grad_items, const options& opts = {}) {
  strew::quantile_backward(policy, items, groups, grad_out, grad_items, 0.5, opts);
}

/// The gradient of top_k's items, from the positions that it wrote: each gets that of its value, and all others 0.
///
/// The groups only tell the axis, and are not read. A position outside [0, n] is an index_error.
template <class Policy, class Positions, class Groups, class GradValues, class GradItems>
void top_k_backward(const Policy& policy, const Positions& positions, const Groups& groups,
                    const GradValues& grad_values, GradItems&& grad_items, const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::top_k_gradient(policy, detail::as_input(positions), detail::groups_inside(groups),
                           detail::as_input(grad_values), detail::as_outputs(grad_items),
                           detail::settings_for<Policy>(opts));
  }
}

}  // namespace strew
