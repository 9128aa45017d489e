// Graphs: edges that have been checked, and sorted in both directions, once for many calls.
#pragma once

#include "verbs/graph.hpp"

namespace strew {

/// What make_graph returns. `Plan` is strew::plan or strew::cuda::plan. It owns its memory, which its copies and its
/// three parts share. It never changes, so any thread or stream may use it.
///
/// Edges are numbered by target, and those of one target keep the caller's order.
template <class Plan>
class graph {
 public:
  static constexpr bool on_device = Plan::on_device;

  // There is no move, so that no graph is ever empty.
  graph(const graph&) = default;
  graph& operator=(const graph&) = default;

  /// Each edge's source: ids for gathered() and embedding_bag(). They carry their transpose, so no gradient sorts.
  auto sources() const { return part<detail::graph_sources<Plan>>(); }

  /// Each edge's target: groups for reduce(), softmax() and expanded().
  auto targets() const { return part<detail::graph_targets<Plan>>(); }

  /// Ids for gathered(): the graph's edge k is the caller's edge order()[k].
  auto order() const { return part<detail::graph_order<Plan>>(); }

  std::int64_t edge_count() const { return inside_->sources.size; }
  std::int64_t source_count() const { return inside_->sources.limit; }
  std::int64_t target_count() const { return inside_->targets.limit; }

 private:
  friend detail::access;

  explicit graph(std::shared_ptr<const detail::graph_contents<Plan>> contents) : inside_(std::move(contents)) {}

  template <class Part>
  detail::owning<Part> part() const {
    return {{{inside_.get()}}, inside_};
  }

  std::shared_ptr<const detail::graph_contents<Plan>> inside_;
};

/// The graph whose edge e runs from node source[e] of one set to node target[e] of another. It serves under any policy
/// of the same back end.
///
/// - Edges may come in any order, and may repeat. The graph keeps no reference to the two arrays.
/// - Throws shape_error unless they are vectors of one length, and index_error for an id that names no node.
/// - Always waits, and refuses a stream that is being captured.
template <class Policy, class Source, class Target>
auto make_graph(const Policy& policy, const Source& source, const Target& target, std::int64_t source_count,
                std::int64_t target_count) {
  const auto from = detail::make_groups<detail::group_kind::index>(detail::as_input(source)).ids;
  const auto to = detail::make_groups<detail::group_kind::index>(detail::as_input(target)).ids;
  if constexpr (detail::check_policy<Policy>()) {
    if constexpr (detail::check_reach<Policy, detail::plain_t<decltype(from)>, detail::plain_t<decltype(to)>>()) {
      detail::check_edges(from.shape, to.shape, source_count, target_count);
      const Policy& waiting = detail::backend<Policy>::for_graph(policy);
      const auto contents =
          detail::graph_builder<Policy>(waiting, from.shape.extent[0]).build(from, to, source_count, target_count);
      return detail::access::make<graph<decltype(contents->by_target)>>(contents);
    }
  }
}

/// Likewise within one set of nodes.
template <class Policy, class Source, class Target>
auto make_graph(const Policy& policy, const Source& source, const Target& target, std::int64_t nodes) {
  return strew::make_graph(policy, source, target, nodes, nodes);
}

}  // namespace strew
