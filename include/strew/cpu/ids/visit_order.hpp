// An order in which to visit a graph's nodes, such that those with common neighbours come together. A sum over each
// node's neighbours then finds most of their rows in cache. Each node keeps the order of its edges, and so its bits.
#pragma once

#include <memory>

#include "../../core/graph_parts.hpp"
#include "plan.hpp"

namespace strew::detail {

/// The edges of one direction, node after node in the order of the visits.
struct visit_order {
  std::unique_ptr<uint32_t[]> nodes;
  std::unique_ptr<int64_t[]> offsets;
  std::unique_ptr<uint32_t[]> starts;      // Where each node's edges start when the nodes are in their own order
  std::unique_ptr<uint32_t[]> neighbours;  // The other end of each edge
};

namespace STREW_DETAIL_UNTYPED {

/// Gives a graph an order for each direction in which that saves many cache misses. Small graphs get none.
void order_visits(const host_context& context, graph_contents<plan>& graph);

/// Calls f with the numbers of all edges of some groups, a block at a time: in the order of `visits`, or if that is
/// null in their own.
void list_edges(const team& threads, const grouping& grouped, const visit_order* visits,
                function_ref<void(const id_block&)> f);

}  // namespace STREW_DETAIL_UNTYPED
}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "visit_order.inl"
#endif
