// The gradient of a table that a sum or a mean reads through a graph is itself a bag, through the reversed graph:
//
//     grad_table = reduce(gathered(gradient of each target, targets by source), offsets by source)
//
// That adds the same terms in the same order as the transposed plan, but only weights are read through its order.
#pragma once

#include "../items/tracked.hpp"
#include "../items/weighted.hpp"
#include "compact.hpp"
#include "gradient_sums.hpp"

namespace strew::detail {

/// Ids in the order of reversed_edges, as a part of a graph.
template <class Plan>
struct reversed_ids : graph_part<Plan> {
  static constexpr const char* rows_name = "rows";

  edge_ids<Plan::on_device> listed;

  const auto& ids() const { return listed; }
};

/// Whether terms are a row for each target, perhaps weighted. The table of any other rule reads the edge too.
template <class Items>
inline constexpr bool are_target_rows = false;
template <class Table, class Plan>
inline constexpr bool are_target_rows<graph_lookup_items<Table, graph_targets<Plan>>> = is_stored<Table>;
template <class Table, class Scales, class Plan>
inline constexpr bool are_target_rows<graph_lookup_items<weighted_items<Table, Scales>, graph_targets<Plan>>> =
    (is_stored<Table> && is_stored<Scales>);
template <class Items, class Weights>
inline constexpr bool are_target_rows<weighted_items<Items, Weights>> = are_target_rows<Items>;

/// Puts such terms into the order of a graph's reversed_edges. They have been placed, and so have the results.
template <class Steps, class Plan>
class edge_reversal {
 public:
  edge_reversal(Steps& steps, const reversed_edges<Plan>& edges, int axis)
      : steps_(steps), edges_(edges), axis_(axis) {}

  template <class Table>
  auto operator()(const graph_lookup_items<Table, graph_targets<Plan>>& rows) const {
    const id_list& sorted = edges_.neighbours();
    const bool is_same_graph = rows.part.contents == edges_.contents;
    return looked_up(rows.table(), is_same_graph ? sorted : reordered(rows.part.ids()), rows.shape, axis_);
  }

  template <class Items, class Weights>
  auto operator()(const weighted_items<Items, Weights>& terms) const {
    const auto rows = (*this)(terms.child());
    const auto weights = looked_up(placed_weights(terms), positions(), terms.placed.shape, axis_);
    using result = weighted_items<plain_t<decltype(rows)>, plain_t<decltype(weights)>>;
    result reversed{item_node<plain_t<decltype(rows)>>(rows), weights, terms.is_flat, terms.placed};
    reversed.shape = terms.shape;
    return reversed;
  }

 private:
  using id_list = edge_ids<Plan::on_device>;

  int64_t edge_count() const { return edges_.neighbours().size; }
  id_list positions() const { return id_list::at(edges_.plan().positions(), edge_count(), edge_count()); }

  template <class Table>
  auto looked_up(const Table& table, const id_list& ids, const geometry& shape, int axis) const {
    graph_lookup_items<Table, reversed_ids<Plan>> rows(table, {{edges_.contents}, ids});
    rows.shape = shape;
    rows.table_rows = ids.limit;
    rows.placed = entry_placement::flat("ids", ids.shape(), axis);
    return rows;
  }

  template <class Items, class Weights>
  auto placed_weights(const weighted_items<Items, Weights>& terms) const {
    if constexpr (is_stored<Weights>) {
      auto weights = terms.weights.as_array();
      const bool has_gaps = terms.placed.fold != 0;
      if (has_gaps) weights = detail::evenly_spaced(steps_, weights, terms.placed, axis_);
      weights.shape = has_gaps ? entry_placement::flat("weights", weights.shape, axis_).shape : terms.placed.shape;
      return detail::as_items(weights, "weights");
    } else {
      return terms.weights;
    }
  }

  /// The targets of another graph than that of the sources are sorted in scratch.
  id_list reordered(const id_list& targets) const {
    using id = plain_t<decltype(*edges_.plan().positions())>;
    const array<id*> sorted{steps_.template take<id>(edge_count()), targets.shape()};
    const auto listed = detail::as_items(targets.as_array(), "ids");
    detail::copy_into(steps_, 0, looked_up(listed, positions(), sorted.shape, 0), sorted);
    return id_list::at(sorted.first, edge_count(), targets.limit);
  }

  Steps& steps_;
  reversed_edges<Plan> edges_;
  int axis_;
};

/// The terms of the gradient of some look-ups, and the groups that take them back to their rows.
template <class Terms, class Groups>
struct grouped_terms {
  Terms terms;
  Groups rows;
};

template <class Steps, class Node, class Terms>
auto terms_by_row(Steps& steps, const Node& node, const Terms& terms, int axis) {
  const auto rows = detail::groups_of_lookups(steps, node, axis);
  return grouped_terms<const Terms&, plain_t<decltype(rows)>>{terms, rows};
}

template <class Table>
inline constexpr bool has_compact_gradient = false;
template <class Values, class Gradient>
inline constexpr bool has_compact_gradient<tracked_items<Values, Gradient>> = is_compact<Gradient>;

/// A compact gradient ranks the ids themselves, so that its cost does not grow with the nodes.
template <class Steps, class Table, class Part, class Terms>
auto terms_by_row([[maybe_unused]] Steps& steps, const graph_lookup_items<Table, Part>& node, const Terms& terms,
                  [[maybe_unused]] int axis) {
  if constexpr (has_compact_gradient<Table>) {
    const auto index = node.part.ids().as_index();
    return grouped_terms<const Terms&, row_groups<plain_t<decltype(index)>>>{terms, {index, index.spec(), "ids"}};
  } else if constexpr (std::is_same_v<Part, graph_sources<typename Part::plan_type>> &&
                       are_target_rows<decltype(terms.items)>) {
    const reversed_edges<typename Part::plan_type> edges{{node.part.contents}};
    const auto reversed = terms.replaced_by(edge_reversal(steps, edges, axis)(terms.items));
    return grouped_terms<plain_t<decltype(reversed)>, row_groups<plain_t<decltype(edges)>>>{reversed,
                                                                                            {edges, edges.spec()}};
  } else {
    const auto rows = detail::groups_of_lookups(steps, node, axis);
    return grouped_terms<const Terms&, plain_t<decltype(rows)>>{terms, rows};
  }
}

}  // namespace strew::detail
