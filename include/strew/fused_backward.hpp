// The gradients of embedding_bag and weighted_scatter, and so of message passing, with no temporary.
//
// - They take the forward call's arguments, then `grad_out` and the gradients to write, of which any may be `none`.
//   `out`, `grad_out` and the reducers are as for reduce_backward.
// - A gradient has the shape of what it belongs to, and is overwritten. Dropped items, padding among them, add nothing.
// - They throw and return as reduce does. After an error, the gradients are unspecified.
#pragma once

#include "backward/fused_gradients.hpp"
#include "fused.hpp"

namespace strew {

/// The gradient of the table, dense or compact(). Under scale_by_frequency(), each row's is divided by the number of
/// its look-ups.
template <class Policy, class Table, class Ids, class Groups, class Out, class GradOut, class GradTable,
          class Reducer = sum<>, std::enable_if_t<detail::is_groups<Groups>, int> = 0>
void embedding_bag_backward(const Policy& policy, const Table& table, const Ids& ids, const Groups& groups,
                            const Out& out, const GradOut& grad_out, GradTable&& grad_table,
                            const Reducer& reducer = {}, const detail::options_after<Reducer>& opts = {}) {
  detail::bag_gradients(policy, detail::tracked_lookups(table, ids, grad_table), groups, out, grad_out,
                        detail::reducer_or_sum(reducer), detail::options_of(reducer, opts));
}

/// Likewise with weights, and their gradient.
template <class Policy, class Table, class Ids, class Weights, class Groups, class Out, class GradOut, class GradTable,
          class GradWeights, class Reducer = sum<>, std::enable_if_t<!detail::is_groups<Weights>, int> = 0>
void embedding_bag_backward(const Policy& policy, const Table& table, const Ids& ids, const Weights& weights,
                            const Groups& groups, const Out& out, const GradOut& grad_out, GradTable&& grad_table,
                            GradWeights&& grad_weights, const Reducer& reducer = {},
                            const detail::options_after<Reducer>& opts = {}) {
  const auto items = detail::weigh_items(detail::tracked_lookups(table, ids, grad_table),
                                         detail::tracked_weights(weights, grad_weights));
  detail::bag_gradients(policy, items, groups, out, grad_out, detail::reducer_or_sum(reducer),
                        detail::options_of(reducer, opts));
}

/// The gradients of src, which sums over the sets of weights, and of the weights.
template <class Policy, class Src, class Weights, class Index, class Out, class GradOut, class GradSrc,
          class GradWeights, class Reducer = sum<>>
void weighted_scatter_backward(const Policy& policy, const Src& src, const Weights& weights, const Index& index,
                               const Out& out, const GradOut& grad_out, GradSrc&& grad_src, GradWeights&& grad_weights,
                               const Reducer& reducer = {}, const detail::options_after<Reducer>& opts = {}) {
  if constexpr (detail::check_policy<Policy>()) {
    const auto forward = detail::as_reduction(src, detail::tracked_weights(weights, grad_weights), index,
                                              detail::options_of(reducer, opts));
    detail::scatter_gradients(policy, forward, out, grad_out, detail::as_optional_outputs(grad_src),
                              detail::reducer_or_sum(reducer));
  }
}

}  // namespace strew
