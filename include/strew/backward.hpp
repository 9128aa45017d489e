// The gradients of reduce, dot and attention.
#pragma once

#include "backward/attention_gradient.hpp"
#include "backward/dot_gradient.hpp"
#include "backward/item_gradient.hpp"
#include "verbs/reduce.hpp"

namespace strew {

/// The gradient of each item, for reduce(policy, items, groups, out, reducer, options), from that of its result.
///
/// - Shapes: `grad_items` has that of the items, lazy ones too, and may be the very array that they are. `grad_out` has
///   that of `out`; for fuse, it lists an array for each output, or for each that has a gradient.
/// - It also overwrites the gradient of each tracked() array in the items. `grad_items` may then be `none`.
/// - Only argmin and argmax read `out`, and logsumexp under include_self(). Otherwise it may be `none`.
/// - sum, mean, sqrt_n, first, last, argmin and argmax read no item. An item that is dropped or in no group gets 0.
/// - argmin and argmax, unless fused, read no ids either, but for grad_old. A position outside [0, n] is an
///   index_error.
/// - For the gradient of out's old value, pass outputs(grad_items, grad_old). Under include_self(), a gradient that
///   depends on the old value needs with_old(out, old) in place of `out`, or the call throws strew::error.
/// - A user's reducer offers `derivative(value, position, total, count)`: that of finish(total, count) by the value.
/// - Throws and returns as reduce does. After an error, `grad_items` is untouched if it is an input.
template <class Policy, class Items, class Groups, class Out, class GradOut, class GradItems, class Reducer = sum<>>
void reduce_backward(const Policy& policy, const Items& items, const Groups& groups, const Out& out,
                     const GradOut& grad_out, GradItems&& grad_items, const Reducer& reducer = {},
                     const detail::options_after<Reducer>& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    const auto& inside = detail::groups_inside(groups);
    const auto chain =
        detail::make_chain_rule(policy, detail::as_items(items, "items"), inside, detail::as_forward_results(out),
                                detail::as_tables(grad_out, "grad_out"), detail::reducer_or_sum(reducer),
                                detail::settings_for<Policy>(detail::options_of(reducer, opts)));
    if constexpr (detail::is_chain_rule<decltype(chain)>)
      detail::write_gradients(policy, chain, detail::borrowed(groups), detail::as_optional_outputs(grad_items));
  }
}

/// The gradient of each tracked() array in the items, for dot(policy, items_a, items_b, out, options).
///
/// - `grad_out` has the shape of `out`. A row that is dropped, or whose `grad_out` is 0, adds nothing.
/// - Throws and returns as reduce does. After an error, the gradients are unspecified.
template <class Policy, class A, class B, class GradOut>
void dot_backward(const Policy& policy, const A& items_a, const B& items_b, const GradOut& grad_out,
                  const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>()) {
    detail::dot_gradients(policy, detail::as_items(items_a, "items_a"), detail::as_items(items_b, "items_b"),
                          detail::as_items(detail::as_input(grad_out), "grad_out"), detail::settings_for<Policy>(opts));
  }
}

/// The gradient of each tracked() array in the scores and the values, for attention with the same arguments.
///
/// - `results` is outputs(out, stats), as the forward call wrote them. `grad_out` has the shape of `out`.
/// - An item that counts nowhere adds nothing, even if its value is NaN.
/// - Throws and returns as reduce does. After an error, the gradients are unspecified.
template <class Policy, class Scores, class Values, class Groups, class Results, class GradOut>
void attention_backward(const Policy& policy, const Scores& scores, const Values& values, const Groups& groups,
                        const Results& results, const GradOut& grad_out, const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    detail::attention_gradients(policy, detail::as_items(scores, "scores"), detail::as_items(values, "values"),
                                detail::borrowed(groups), detail::as_tables(results, "out"),
                                detail::as_items(detail::as_input(grad_out), "grad_out"),
                                detail::settings_for<Policy>(opts));
  }
}

}  // namespace strew
