// What a graph stores, and its parts as verbs and back ends see them. `Plan` is the plan of either back end.
//
// Edges are numbered by target. A part only points to the contents: the user gets it inside an `owning`.
#pragma once

#include "edge_ids.hpp"

namespace strew::detail {

struct visit_order;  // The CPU's

template <class Plan>
struct graph_contents {
  using ids = owned_ids<Plan::on_device>;

  ids sources;
  ids targets;
  ids order;              // The caller's number of each edge
  ids targets_by_source;  // In the order of by_source
  Plan by_target;         // Of a sorted index
  Plan by_source;

  std::shared_ptr<const visit_order> target_visits = {};  // Either may be null.
  std::shared_ptr<const visit_order> source_visits = {};
};

/// The base of the parts. Each is an id for each edge, and also has:
///
///     static constexpr const char* rows_name;  // What messages call the rows that its ids name
///     const edge_ids& ids() const;
///     lookups() const;                         // Groups: the edges, by their id
template <class Plan>
struct graph_part {
  using plan_type = Plan;
  static constexpr bool on_device = Plan::on_device;

  const graph_contents<Plan>* contents;

  /// The inside of a plan, which tells a back end where the graph lives.
  const auto& target_plan() const { return detail::groups_inside(contents->by_target); }
};

template <class Plan>
struct graph_sources : graph_part<Plan> {
  static constexpr const char* rows_name = "source nodes";

  const auto& ids() const { return this->contents->sources; }
  const auto& lookups() const { return detail::groups_inside(this->contents->by_source); }
};

/// The spec of groups that take the edges as they come, where `plan` has sorted them.
inline group_spec presorted_spec(group_spec plan) {
  plan.kind = group_kind::sorted_index;
  plan.is_graph = true;
  return plan;
}

/// These are groups too. Their spec is that of sorted ids, which states the number of edges. Back ends read offsets.
template <class Plan>
struct graph_targets : graph_part<Plan> {
  static constexpr const char* rows_name = "target nodes";
  static constexpr group_kind kind = group_kind::offsets;

  const auto& ids() const { return this->contents->targets; }
  graph_targets lookups() const { return *this; }

  const auto& plan() const { return this->target_plan(); }
  group_spec spec() const { return presorted_spec(plan().spec()); }
  const auto& neighbours() const { return this->contents->sources; }
  const visit_order* visits() const { return this->contents->target_visits.get(); }
};

template <class Plan>
struct graph_order : graph_part<Plan> {
  static constexpr const char* rows_name = "edges";

  const auto& ids() const { return this->contents->order; }
  auto lookups() const { return ids().as_index(); }
};

/// The edges by source, as groups of items that come in that order. Only gradients take them.
template <class Plan>
struct reversed_edges : graph_part<Plan> {
  static constexpr group_kind kind = group_kind::offsets;

  const auto& plan() const { return detail::groups_inside(this->contents->by_source); }
  group_spec spec() const { return presorted_spec(plan().spec()); }
  const auto& neighbours() const { return this->contents->targets_by_source; }
  const visit_order* visits() const { return this->contents->source_visits.get(); }
};

template <class Plan>
inline constexpr bool is_graph_part<graph_sources<Plan>> = true;
template <class Plan>
inline constexpr bool is_graph_part<graph_targets<Plan>> = true;
template <class Plan>
inline constexpr bool is_graph_part<graph_order<Plan>> = true;

/// Whether groups have the runs of their plan(), over items that are in its order already. They also have
/// neighbours(), the other end of each edge, and visits().
template <class Groups>
inline constexpr bool is_presorted = false;
template <class Plan>
inline constexpr bool is_presorted<graph_targets<Plan>> = true;
template <class Plan>
inline constexpr bool is_presorted<reversed_edges<Plan>> = true;

}  // namespace strew::detail
