// The body of make_graph: two plans, and the ids in their orders. It compiles no kernel for the types of the ids.
#pragma once

#include <memory>

#include "../core/graph_parts.hpp"

namespace strew::detail {

/// Throws unless the two ends of the edges are vectors of one length, and the numbers of nodes are valid.
void check_edges(const geometry& source, const geometry& target, int64_t source_count, int64_t target_count);

/// The grouping of ids of rank 1 that name `count` nodes. Messages call them `name`.
grouping node_grouping(group_kind kind, const geometry& ids, int64_t count, const char* name);

/// The calls that make a graph, under a policy from backend::for_graph.
template <class Policy>
class graph_builder {
  using calls = backend<Policy>;
  using ids = owned_ids<calls::reaches_device>;

 public:
  graph_builder(const Policy& policy, int64_t edges) : policy_(policy), edges_(edges) { trusted_.unchecked = true; }

  template <class Source, class Target>
  auto build(const Source& source, const Target& target, int64_t source_count, int64_t target_count) const {
    auto [sources, targets, order] = sort_by_target(source, target, source_count, target_count);

    settings with_offsets = trusted_;
    with_offsets.keeps_offsets = true;
    const auto by_target = targets.visit([&](const auto& sorted) {
      return this->template plan_of<group_kind::sorted_index>(sorted, target_count, "target", with_offsets);
    });
    const auto by_source = sources.visit([&](const auto& unsorted) {
      return this->template plan_of<group_kind::index>(unsorted, source_count, "source", trusted_);
    });
    ids targets_by_source = targets.visit(
        [&](const auto& sorted) { return this->in_order_of(by_source, sorted, target_count, "target", trusted_); });

    using contents = graph_contents<plain_t<decltype(by_target)>>;
    auto made = std::make_shared<contents>(contents{std::move(sources), std::move(targets), std::move(order),
                                                    std::move(targets_by_source), by_target, by_source});
    if constexpr (!calls::reaches_device) calls::order_visits(policy_, *made);
    return made;
  }

 private:
  struct sorted_edges {
    ids sources;
    ids targets;
    ids order;
  };

  /// Checks the caller's ids, and numbers the edges by target.
  template <class Source, class Target>
  sorted_edges sort_by_target(const Source& source, const Target& target, int64_t source_count,
                              int64_t target_count) const {
    const auto sorting = plan_of<group_kind::index>(target, target_count, "target", {});
    sorted_edges sorted{in_order_of(sorting, source, source_count, "source", {}),
                        in_order_of(sorting, target, target_count, "target", trusted_), allocate(edges_)};
    const auto& inside = detail::groups_inside(sorting);
    sorted.order.visit(
        [&](const auto& out) { calls::list_order(policy_, standalone_grouping(inside.spec(), {}), inside, out); });
    return sorted;
  }

  template <group_kind Kind, class Array>
  auto plan_of(const Array& index, int64_t count, const char* name, const settings& asked) const {
    return calls::make_plan(policy_, node_grouping(Kind, index.shape, count, name), asked,
                            detail::make_groups<Kind>(index, count));
  }

  template <class Plan, class Array>
  ids in_order_of(const Plan& sorting, const Array& index, int64_t count, const char* name,
                  const settings& asked) const {
    ids listed = allocate(count);
    listed.visit([&](const auto& out) {
      calls::list_in_order(policy_, node_grouping(group_kind::index, index.shape, count, name), asked,
                           detail::make_groups<group_kind::index>(index, count), detail::groups_inside(sorting), out);
    });
    return listed;
  }

  ids allocate(int64_t limit) const {
    ids made{{edges_, limit}};
    if (!calls::only_measures(policy_)) made.own(calls::template allocate<std::byte>(policy_, made.bytes()));
    return made;
  }

  const Policy& policy_;
  int64_t edges_;
  settings trusted_;
};

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "graph.inl"
#endif
