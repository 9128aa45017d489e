// Softmax within groups, and its gradient.
//
// - Shapes: all arrays have that of the items. An output may be the very array that an input is.
// - Groups need not state their number, and cuda::par_nosync does not wait to learn it. Scratch is one or two numbers
//   for each column of each group; where ids are few among many, of each distinct id.
// - An item that is dropped or in no group gets 0, or -inf from log_softmax, and so do all of a group of only -inf.
//   Their gradient is 0. A group with +inf or NaN is NaN. include_self() and keep_empty() have no effect.
// - They throw and return as reduce does. After an error, the output is untouched if it is an input.
#pragma once

#include "verbs/softmax.hpp"

namespace strew {

/// out[i] = exp(items[i]) over the sum of that in i's group, column by column. The items may be lazy.
template <class Policy, class Items, class Groups, class Out>
void softmax(const Policy& policy, const Items& items, const Groups& groups, Out&& out, const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::softmax_of<false>(policy, detail::as_items(items, "items"), detail::groups_inside(groups),
                              detail::as_outputs(out), detail::settings_for<Policy>(opts));
  }
}

/// Its logarithm, which does not underflow.
template <class Policy, class Items, class Groups, class Out>
void log_softmax(const Policy& policy, const Items& items, const Groups& groups, Out&& out, const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::softmax_of<true>(policy, detail::as_items(items, "items"), detail::groups_inside(groups),
                             detail::as_outputs(out), detail::settings_for<Policy>(opts));
  }
}

/// The gradient of softmax's items, from its result `out`.
template <class Policy, class Out, class Groups, class GradOut, class GradItems>
void softmax_backward(const Policy& policy, const Out& out, const Groups& groups, const GradOut& grad_out,
                      GradItems&& grad_items, const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::softmax_gradient<false>(policy, detail::as_items(detail::as_input(out), "out"),
                                    detail::groups_inside(groups),
                                    detail::as_items(detail::as_input(grad_out), "grad_out"),
                                    detail::as_outputs(grad_items), detail::settings_for<Policy>(opts));
  }
}

/// Likewise of log_softmax's.
template <class Policy, class Out, class Groups, class GradOut, class GradItems>
void log_softmax_backward(const Policy& policy, const Out& out, const Groups& groups, const GradOut& grad_out,
                          GradItems&& grad_items, const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::softmax_gradient<true>(policy, detail::as_items(detail::as_input(out), "out"),
                                   detail::groups_inside(groups),
                                   detail::as_items(detail::as_input(grad_out), "grad_out"),
                                   detail::as_outputs(grad_items), detail::settings_for<Policy>(opts));
  }
}

}  // namespace strew
