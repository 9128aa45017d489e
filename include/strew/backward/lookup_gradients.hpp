// The bodies of embedding_bag_backward and weighted_scatter_backward. Both take the items' gradients, as a lazy table,
// on to what the items were made of.
#pragma once

#include "../items/expanded.hpp"
#include "../items/weight_set_sum.hpp"
#include "../verbs/weighted_scatter.hpp"
#include "chain_rule.hpp"
#include "table_gradient.hpp"
#include "weight_gradient.hpp"

namespace strew::detail {

template <class Chain, class Groups, class... Arrays, class... Weights>
void check_gradient_overlap(const Chain& chain, const Groups& groups, const char* name,
                            const output_list<Arrays...>& of_rows, const output_list<Weights...>& of_weights) {
  static_assert(sizeof...(Weights) <= 1, "strew: grad_weights is one array, or strew::none.");
  argument_list arguments;
  detail::unpack(of_rows.arrays, [&](const auto&... each) { (arguments.add(detail::footprint_of(name, each)), ...); });
  detail::unpack(of_weights.arrays,
                 [&](const auto&... each) { (arguments.add(detail::footprint_of("grad_weights", each)), ...); });
  const size_t outputs = arguments.size;
  chain.list_inputs(groups, arguments);
  check_overlap(arguments.all, outputs, arguments.size);
}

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

/// The gradient of each item, from the chain rule's table.
template <class Chain, class Table, class Groups>
auto item_gradients(const Chain& chain, const Table& table, const Groups& groups) {
  auto items = strew::expanded(table, groups);
  items.place({chain.grouped().axis, chain.grouped().items, chain.later_steps()});
  return items;
}

template <class Policy, class Items, class Groups, class Out, class GradOut, class GradTable, class GradWeights,
          class Reducer>
void bag_gradients(const Policy& policy, const Items& items, const Groups& groups, const Out& out,
                   const GradOut& grad_out, const GradTable& grad_table, const GradWeights& grad_weights,
                   const Reducer& reducer, const options& opts) {
  if constexpr (check_policy<Policy>() && check_groups_type<Groups>()) {
    const settings& asked = access::inside(opts);
    const auto& inside = detail::groups_inside(groups);
    const auto write = [&](const auto& chain) {
      if constexpr (check_reach<Policy, GradTable, GradWeights>()) {
        const auto& looked_up = detail::unweighted_items(chain.items());
        detail::check_gradient_overlap(chain, inside, "grad_table", grad_table, grad_weights);
        const table_gradient of_table(looked_up, grad_table, chain.later_steps(), chain.grouped().axis);
        const weight_gradient of_weights(chain.items(), grad_weights, chain.grouped().axis);
        backend<Policy>::run(policy, asked, [&](auto& steps) {
          chain.template with_table<!is_stored<plain_t<decltype(looked_up.table())>>>(
              chain.summarise(steps, inside), [&](const auto& table) {
                const auto of_items = detail::item_gradients(chain, table, groups);
                of_weights.write(steps, chain.later_steps(), of_items, looked_up);
                of_table.write(steps, detail::weighted_like(of_items, chain.items()));
              });
        });
      }
    };
    detail::with_chain_rule(policy, items, inside, detail::as_forward_results(out),
                            detail::as_tables(grad_out, "grad_out"), reducer, asked, write);
  }
}

inline geometry without_leading_axis(const geometry& shape) {
  geometry shorter{shape.rank - 1, {}, {}};
  for (int k = 1; k < shape.rank; ++k) shorter.extent[k - 1] = shape.extent[k];
  return shorter;
}

template <class Policy, class Scatter, class Out, class GradOut, class GradSrc, class GradWeights, class Reducer>
void scatter_gradients(const Policy& policy, const Scatter& call, const Out& out, const GradOut& grad_out,
                       GradSrc grad_src, GradWeights grad_weights, const Reducer& reducer) {
  static_assert(GradSrc::count <= 1, "strew: grad_src is one array, or strew::none.");
  const auto& inside = detail::groups_inside(call.groups);
  const settings& asked = access::inside(call.opts);
  const auto write = [&](const auto& chain) {
    if constexpr (check_reach<Policy, GradSrc, GradWeights>()) {
      const auto& items = chain.items();
      const int axis = chain.grouped().axis;
      detail::check_gradient_overlap(chain, inside, "grad_src", grad_src, grad_weights);
      if constexpr (GradWeights::count > 0) {
        geometry& shape = at<0>(grad_weights.arrays).shape;
        if (call.planes && shape.rank == 2) shape = weights_across(shape, axis);
      }
      const weight_gradient of_weights(items, grad_weights, axis);
      if constexpr (GradSrc::count > 0) {
        geometry& shape = at<0>(grad_src.arrays).shape;
        check_same_extents("grad_src", shape, "src", call.planes ? without_leading_axis(items.shape) : items.shape);
        if (call.planes) shape = with_leading_axis(shape, 1, 0);
      }
      backend<Policy>::run(policy, asked, [&](auto& steps) {
        chain.template with_table<false>(chain.summarise(steps, inside), [&](const auto& table) {
          if constexpr (GradWeights::count > 0) {
            of_weights.write(steps, chain.later_steps(), detail::item_gradients(chain, table, call.groups),
                             items.child());
          }
          if constexpr (GradSrc::count > 0) {
            using type =
                product_t<typename plain_t<decltype(table)>::value_type, typename plain_t<decltype(items)>::value_type>;
            const auto in_plane =
                detail::lanewise<type>(product_rule{}, table, detail::per_item<aspect::weight>(items));
            detail::gather_into(steps, chain.grouped(), chain.later_steps().writing("grad_src"),
                                detail::weight_set_sum(in_plane, call.planes.value_or(1)), inside,
                                at<0>(grad_src.arrays), {});
          }
        });
      });
    }
  };
  detail::with_chain_rule(policy, call.items, inside, detail::as_forward_results(out),
                          detail::as_tables(grad_out, "grad_out"), reducer, asked, write);
}

}  // namespace strew::detail
