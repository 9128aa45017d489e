// The bodies of embedding_bag_backward and weighted_scatter_backward. Both start from the gradient of each item,
// d = expanded(table, groups), where `table` is the chain rule's. It is lazy, and never stored.
//
//     embedding_bag       grad_table = reduce(weights * d, by_index(ids))     grad_weights = dot(d, table[ids])
//     weighted_scatter    grad_src = weights * d, summed over weight sets     grad_weights = dot(d, src)
//
// So for an unweighted sum, the first is reduce(expanded(grad_out, bags), by_index(ids), grad_table).
#pragma once

#include "../items/expanded.hpp"
#include "../items/weight_set_sum.hpp"
#include "../verbs/weighted_scatter.hpp"
#include "chain_rule.hpp"
#include "table_gradient.hpp"
#include "weight_gradient.hpp"

namespace strew::detail {

/// Throws if a gradient overlaps the other, or an input. `ids` is the memory of the groups, and `name` is what messages
/// call `of_rows`.
template <class Chain, class... Arrays, class... Weights>
void check_gradient_overlap(const Chain& chain, const footprint& ids, const char* name,
                            const output_list<Arrays...>& of_rows, const output_list<Weights...>& of_weights) {
  static_assert(sizeof...(Weights) <= 1, "strew: grad_weights is one array, or strew::none.");
  argument_list arguments;
  detail::list_arrays(name, of_rows.arrays, arguments);
  detail::list_arrays("grad_weights", of_weights.arrays, arguments);
  const size_t outputs = arguments.size;
  chain.list_inputs(ids, arguments);
  check_overlap(arguments.all, outputs, arguments.size);
}

/// The items without their weights, if they have any.
template <class Items>
const Items& unweighted_items(const Items& items) {
  return items;
}

template <class Items, class Weights>
const Items& unweighted_items(const weighted_items<Items, Weights>& items) {
  return items.child();
}

/// `others`, with the weights of `items`, if those have any. Both have been placed.
template <class Others, class Items>
const Others& weighted_like(const Others& others, const Items& /*items*/) {
  return others;
}

template <class Others, class Items, class Weights>
weighted_items<Others, Weights> weighted_like(const Others& others, const weighted_items<Items, Weights>& items) {
  return items.with_child(others);
}

/// The gradient of each item, as placed lazy items: the chain rule's table, expanded by the groups.
template <class Chain, class Table, class Groups>
auto item_gradients(const Chain& chain, const Table& table, const Groups& groups) {
  auto items = detail::make_expanded(table, groups);
  items.place({chain.grouped().axis, chain.grouped().items, chain.later_steps()});
  return items;
}

/// The steps of embedding_bag_backward.
template <class Chain, class Groups, class TableGradient, class WeightGradient>
struct bag_gradient_pass {
  const Chain& chain;
  const Groups& bags;
  const TableGradient& of_table;
  const WeightGradient& of_weights;

  template <bool SplitsTies, class Steps>
  void run(Steps& steps) const {
    const auto& rows = detail::unweighted_items(chain.items());
    // Both gradients drop a look-up by its id. Only a lazy table can drop others.
    constexpr bool drops_items = !is_stored<plain_t<decltype(rows.table())>>;
    const auto stats = chain.reduce_stats(steps, detail::groups_inside(bags));
    const auto gradients =
        detail::item_gradients(chain, chain.template item_table<SplitsTies, drops_items>(stats), bags);
    of_weights.write(steps, chain.later_steps(), gradients, rows);
    of_table.write(steps, detail::weighted_like(gradients, chain.items()));
  }
};

template <class Policy, class Items, class Groups, class Out, class GradOut, class GradTable, class GradWeights,
          class Reducer>
void bag_gradients(const Policy& policy, const Items& items, const Groups& groups, const Out& out,
                   const GradOut& grad_out, const GradTable& grad_table, const GradWeights& grad_weights,
                   const Reducer& reducer, const options& opts) {
  if constexpr (check_policy<Policy>() && check_groups_type<Groups>()) {
    const auto& inside = detail::groups_inside(groups);
    const auto chain =
        detail::make_chain_rule(policy, items, inside, detail::as_forward_results(out),
                                detail::as_tables(grad_out, "grad_out"), reducer, settings_for<Policy>(opts));
    if constexpr (is_chain_rule<decltype(chain)> && check_reach<Policy, GradTable, GradWeights>()) {
      detail::check_gradient_overlap(chain, detail::footprint_of(inside), "grad_table", grad_table, grad_weights);
      const auto& rows = detail::unweighted_items(chain.items());
      using of_table_type = table_gradient<backend<Policy>::reaches_device, plain_t<decltype(rows)>, GradTable>;
      const of_table_type of_table(rows, grad_table, chain.later_steps(), chain.grouped().axis);
      const weight_gradient<GradWeights> of_weights(chain.items(), grad_weights, chain.grouped().axis);
      using pass =
          bag_gradient_pass<plain_t<decltype(chain)>, borrowed_t<Groups>, of_table_type, weight_gradient<GradWeights>>;
      detail::run_backward(policy, chain, pass{chain, detail::borrowed(groups), of_table, of_weights});
    }
  }
}

/// The steps of weighted_scatter_backward.
template <class Chain, class Groups, class GradSrc, class GradWeights>
struct scatter_gradient_pass {
  const Chain& chain;
  const Groups& groups;
  int64_t weight_sets;
  const GradSrc& grad_src;
  const weight_gradient<GradWeights>& of_weights;

  template <bool SplitsTies, class Steps>
  void run(Steps& steps) const {
    const auto& inside = detail::groups_inside(groups);
    const auto& items = chain.items();
    [[maybe_unused]] const auto table = chain.template item_table<SplitsTies, false>(chain.reduce_stats(steps, inside));
    if constexpr (GradWeights::count > 0)
      of_weights.write(steps, chain.later_steps(), detail::item_gradients(chain, table, groups), items.child());
    if constexpr (GradSrc::count > 0) {
      using type = product_t<typename decltype(table)::value_type, typename plain_t<decltype(items)>::value_type>;
      const auto in_one_set = detail::lanewise<type>(product_rule{}, table, detail::per_item<aspect::weight>(items));
      detail::gather_into(steps, chain.grouped(), chain.later_steps().writing("grad_src"),
                          detail::weight_set_sum(in_one_set, weight_sets), inside, at<0>(grad_src.arrays), {});
    }
  }
};

/// Checks grad_src against the items, and puts it on their axes. With weight sets, those have one more, in front.
void place_src_gradient(geometry& grad_src, const geometry& items, bool has_weight_sets);

/// `forward` is the scatter_reduction of the forward call.
template <class Policy, class Scatter, class Out, class GradOut, class GradSrc, class GradWeights, class Reducer>
void scatter_gradients(const Policy& policy, const Scatter& forward, const Out& out, const GradOut& grad_out,
                       GradSrc grad_src, GradWeights grad_weights, const Reducer& reducer) {
  static_assert(GradSrc::count <= 1, "strew: grad_src is one array, or strew::none.");
  const auto& inside = detail::groups_inside(forward.groups);
  const auto chain =
      detail::make_chain_rule(policy, forward.items, inside, detail::as_forward_results(out),
                              detail::as_tables(grad_out, "grad_out"), reducer, access::inside(forward.opts));
  if constexpr (is_chain_rule<decltype(chain)> && check_reach<Policy, GradSrc, GradWeights>()) {
    const int axis = chain.grouped().axis;
    detail::check_gradient_overlap(chain, detail::footprint_of(inside), "grad_src", grad_src, grad_weights);
    if constexpr (GradWeights::count > 0) {
      geometry& shape = at<0>(grad_weights.arrays).shape;
      if (forward.weight_sets && shape.rank == 2) shape = weights_across(shape, axis);
    }
    const weight_gradient<GradWeights> of_weights(chain.items(), grad_weights, axis);
    if constexpr (GradSrc::count > 0)
      place_src_gradient(at<0>(grad_src.arrays).shape, chain.items().shape, forward.weight_sets.has_value());
    using pass = scatter_gradient_pass<plain_t<decltype(chain)>, decltype(forward.groups), GradSrc, GradWeights>;
    detail::run_backward(policy, chain,
                         pass{chain, forward.groups, forward.weight_sets.value_or(1), grad_src, of_weights});
  }
}

}  // namespace strew::detail

#if !defined(STREW_SEPARATE_COMPILATION)
#include "lookup_gradients.inl"
#endif
