// The bags of many tables in one call, and the step that trains those tables.
//
// With F features and a batch of B, the groups are F * B bags, feature by feature. `ids` has the look-ups of them all,
// and may be padded(). `out` and `grad_out` are [B, the sum of the widths].
#pragma once

#include "optimizers.hpp"
#include "table_set.hpp"
#include "verbs/embedding_bags.hpp"
#include "verbs/weighted_scatter.hpp"

namespace strew {
namespace detail {

template <class Rule>
optimizer<Rule> as_optimizer(const Rule& rule) {
  return optimizer<Rule>(rule);
}

template <class... Types>
const optimizer<Types...>& as_optimizer(const optimizer<Types...>& given) {
  return given;
}

}  // namespace detail

/// As embedding_bag for each feature, into that feature's columns of `out`. The reducer has one output.
///
/// An index_error names the feature, the position and the id. Look-ups outside all bags have no table, and are ignored.
template <class Policy, class T, bool OnDevice, class Ids, class Groups, class Out, class Reducer = sum<>,
          class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0,
          std::enable_if_t<!detail::is_output<Reducer>, int> = 0>
void embedding_bags(const Policy& policy, const table_set<T, OnDevice>& tables, const Ids& ids, const Groups& groups,
                    Out&& out, const Reducer& reducer = {}, const Options& opts = {}) {
  detail::reduce_bags(policy, tables, detail::make_table_lookups(ids), groups, out,
                      detail::chosen_reducer(reducer, opts), detail::other_options(reducer, opts));
}

/// Likewise with a weight for each id.
template <class Policy, class T, bool OnDevice, class Ids, class Weights, class Groups, class Out,
          class Reducer = sum<>, class Options = detail::options_after<Reducer>, detail::if_options<Options> = 0,
          std::enable_if_t<detail::is_output<Out>, int> = 0>
void embedding_bags(const Policy& policy, const table_set<T, OnDevice>& tables, const Ids& ids, const Weights& weights,
                    const Groups& groups, Out&& out, const Reducer& reducer = {}, const Options& opts = {}) {
  if constexpr (detail::check_place_of_weights<Weights>()) {
    detail::reduce_bags(policy, tables, detail::make_table_lookups(ids, weights), groups, out,
                        detail::chosen_reducer(reducer, opts), detail::other_options(reducer, opts));
  }
}

/// Trains the tables on the gradient of embedding_bags' `out`. It adds up each row's gradient over all its look-ups,
/// and then changes that row and its state once. Other rows are not touched, and no gradient is stored.
///
/// - `method` is one of optimizers.hpp, or a rule that needs no state.
/// - The reducer is that of the forward call: sum, mean or sqrt_n.
/// - Of the options, skip_out_of_range() and unchecked() apply.
/// - If it throws for bad input or for lack of memory, every table and every state is as it was.
template <class Policy, class T, bool OnDevice, class Ids, class Groups, class GradOut, class Optimizer,
          class Reducer = sum<>, std::enable_if_t<!detail::is_array_like<Optimizer>, int> = 0>
void embedding_bags_update(const Policy& policy, const table_set<T, OnDevice>& tables, const Ids& ids,
                           const Groups& groups, const GradOut& grad_out, const Optimizer& method,
                           const Reducer& reducer = {}, const detail::options_after<Reducer>& opts = {}) {
  detail::update_tables(policy, tables, detail::make_table_lookups(ids), groups, detail::as_input(grad_out),
                        detail::as_optimizer(method), detail::reducer_or_sum(reducer),
                        detail::options_of(reducer, opts));
}

/// Likewise with a weight for each id.
template <class Policy, class T, bool OnDevice, class Ids, class Weights, class Groups, class GradOut, class Optimizer,
          class Reducer = sum<>, std::enable_if_t<detail::is_array_like<GradOut>, int> = 0>
void embedding_bags_update(const Policy& policy, const table_set<T, OnDevice>& tables, const Ids& ids,
                           const Weights& weights, const Groups& groups, const GradOut& grad_out,
                           const Optimizer& method, const Reducer& reducer = {},
                           const detail::options_after<Reducer>& opts = {}) {
  if constexpr (detail::check_place_of_weights<Weights>()) {
    detail::update_tables(policy, tables, detail::make_table_lookups(ids, weights), groups, detail::as_input(grad_out),
                          detail::as_optimizer(method), detail::reducer_or_sum(reducer),
                          detail::options_of(reducer, opts));
  }
}

}  // namespace strew
