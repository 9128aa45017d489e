// Readies a bag through a graph: it takes the graph's order of visits (ids/visit_order.hpp) where that repays, and gets
// its weights in the order in which it reads them. The kernels are those of any bag with stored weights.
#pragma once

#include "../../items/graph_lookup.hpp"
#include "../../items/weighted.hpp"
#include "../ids/visit_order.hpp"
#include "contiguous_entries.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Table>
using graph_rows = gathered_rows<Table, graph_entries<id_pointer>>;

/// Whether a table is an array, or one with a stored scale for each row.
template <class Table>
inline constexpr bool is_plain_table = Table::is_leaf;
template <class Table, class Scales, class T>
inline constexpr bool is_plain_table<weighted_rows<Table, Scales, T, false>> = (Table::is_leaf && Scales::is_leaf);

/// Whether items are rows of such a table that a graph looks up, perhaps with edge weights.
template <class Rows>
inline constexpr bool is_graph_bag = false;
template <class Table>
inline constexpr bool is_graph_bag<graph_rows<Table>> = is_plain_table<Table>;
template <class Table, class Weights, class T, bool KeepsWeight>
inline constexpr bool is_graph_bag<weighted_rows<graph_rows<Table>, Weights, T, KeepsWeight>> =
    (is_plain_table<Table> && are_edge_weights<Weights>);

/// Rewrites such items, and the offsets of their presorted groups, in a call of one batch.
template <class Groups>
struct graph_bag_preparer {
  const team& threads;
  const problem& call;
  const Groups& groups;
  id_lines& offsets;
  scratch_pile& memory;

  template <class Table>
  graph_rows<Table> operator()(graph_rows<Table> rows) const {
    follow_visits(rows, tuning::least_visited_row_bytes);
    return rows;
  }

  /// Weights that are looked up come far sooner in a pass of their own, where no rows push them out of the cache.
  template <class Table, class Weights, class T, bool KeepsWeight>
  auto operator()(const weighted_rows<graph_rows<Table>, Weights, T, KeepsWeight>& items) const {
    graph_rows<Table> rows = items.child();
    const visit_order* const visits = follow_visits(rows, tuning::least_weighted_visit_bytes);
    if constexpr (Weights::is_leaf) {
      if (visits == nullptr) return items;
    }
    return items.with_children(rows, copied(items.weights()[batch_index{}], visits));
  }

 private:
  /// Returns the order that the items and the offsets now follow, or null.
  template <class Table>
  const visit_order* follow_visits(graph_rows<Table>& rows, int64_t least_row_bytes) const {
    const visit_order* const visits = groups.visits();
    const uint32_t*& ids = at<1>(rows.children).first.narrow;
    const int64_t row_bytes = capped_product(call.merged.width, Table::column_bytes);
    if (visits == nullptr || ids != groups.neighbours().first || row_bytes < least_row_bytes ||
        capped_product(rows.table_rows, row_bytes) < tuning::least_visited_table_bytes)
      return nullptr;
    ids = visits->neighbours.get();
    offsets.source = source_of<const int64_t*>(visits->offsets.get());
    offsets.rows_of_groups = visits->nodes.get();
    return visits;
  }

  template <class Weights>
  auto copied(const Weights& weights, const visit_order* visits) const {
    using weight = plain_t<decltype(weights[int64_t{0}])>;
    auto* const copy = memory.take<weight>(call.grouped.items);
    list_edges(threads, call.grouped, visits, [&weights, copy](const id_block& edges) {
      const Weights from = weights;  // A local, which the stores cannot alias
      for (int64_t k = 0; k < edges.size; ++k) copy[edges.first + k] = from[edges[k]];
    });
    return contiguous_entries<strided_batches<const weight*>, entry_kind::weights>{{}, {{}, copy, {{}, 1, 0}}};
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
