// Switches a bag through a graph to the graph's order of visits (ids/visit_order.hpp). It keeps its kernels: they get
// other offsets, other ids, and a copy of the weights.
#pragma once

#include "../../items/graph_lookup.hpp"
#include "../../items/weighted.hpp"
#include "../ids/visit_order.hpp"
#include "../simd/prefetch.hpp"
#include "contiguous_entries.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Table>
using graph_bag_rows = gathered_rows<Table, graph_entries<id_pointer>>;

template <class Weight>
using stored_weights = contiguous_entries<strided_batches<const Weight*>, entry_kind::weights>;

/// Whether items are rows of an array that a graph looks up, perhaps weighted.
template <class Rows>
inline constexpr bool is_graph_bag = false;
template <class Table>
inline constexpr bool is_graph_bag<graph_bag_rows<Table>> = Table::is_leaf;
template <class Table, class Weight, class T, bool KeepsWeight>
inline constexpr bool is_graph_bag<weighted_rows<graph_bag_rows<Table>, stored_weights<Weight>, T, KeepsWeight>> =
    Table::is_leaf;

/// Copies a number for each edge into the order of the visits. `offsets` are those of the nodes in their own order.
template <class Weight>
void copy_in_visit_order(const team& threads, const visit_order& visits, int64_t nodes, const int64_t* offsets,
                         const Weight* from, int64_t stride, Weight* to) {
  threads.for_parts(nodes, [&](interval part, int /*worker*/) {
    const auto node_at = [&](int64_t visit) { return visits.nodes[static_cast<size_t>(least(visit, nodes - 1))]; };
    Weight* next = to + visits.offsets[static_cast<size_t>(part.first)];
    for (int64_t visit = part.first; visit < part.last; ++visit) {
      prefetch(offsets, node_at(visit + 2 * tuning::visits_ahead));
      const uint32_t later = node_at(visit + tuning::visits_ahead);
      prefetch(from, static_cast<uint64_t>(offsets[later] * stride));
      prefetch(from, static_cast<uint64_t>((offsets[later + 1] - 1) * stride));
      const uint32_t node = node_at(visit);
      for (int64_t edge = offsets[node]; edge < offsets[node + 1]; ++edge) *next++ = from[edge * stride];
    }
  });
}

/// Changes the items and their groups, if the graph has an order of visits and the call gains from it.
template <class Groups, class Rows>
void take_visit_order(const team& threads, const problem& call, const Groups& groups, id_lines& ids, Rows& rows,
                      scratch_pile& memory) {
  auto& bag = [&]() -> auto& {
    if constexpr (Rows::has_weights) {
      return at<0>(rows.children);
    } else {
      return rows;
    }
  }
  ();
  id_pointer& neighbours = at<1>(bag.children).first;
  const visit_order* const visits = groups.visits();
  const int64_t row_bytes = capped_product(call.merged.width, Rows::column_bytes);
  if (visits == nullptr || neighbours.narrow != groups.neighbours().memory.get() || call.merged.batches != 1 ||
      row_bytes < (Rows::has_weights ? tuning::least_weighted_visit_bytes : tuning::least_visited_row_bytes) ||
      bag.table_rows < tuning::least_visited_table_bytes / row_bytes)
    return;

  if constexpr (Rows::has_weights) {
    auto& weights = at<1>(rows.children).array;
    auto* const copy = memory.take<plain_t<decltype(*weights.first)>>(bag.items);
    copy_in_visit_order(threads.for_bytes(capped_product(call.grouped.groups, cache_line)), *visits,
                        call.grouped.groups, ids.source.direct, weights.first, weights.strides.row, copy);
    weights.first = copy;
    weights.strides.row = 1;
  }
  neighbours.narrow = visits->neighbours.get();
  ids.source = source_of<const int64_t*>(visits->offsets.get());
  ids.rows_of_groups = visits->nodes.get();
}

}  // namespace strew::detail::STREW_DETAIL_CPU
