// Items that are looked up by the ids of a graph. Those were checked when it was made, so a call only compares the
// table's rows with its nodes.
#pragma once

#include "../core/graph_parts.hpp"
#include "looked_up.hpp"

namespace strew::detail {

/// The kernel form of a graph's ids. They have no gaps, and are the same in all batches.
template <class Iterator>
struct graph_entries : entry_traits {
  Iterator first;

  STREW_DETAIL_INLINE graph_entries operator[](const batch_index& /*batch*/) const { return *this; }
  STREW_DETAIL_INLINE int64_t operator[](int64_t item) const { return *(first + item); }

  template <class F>
  STREW_DETAIL_INLINE void locate_entries([[maybe_unused]] int64_t item, [[maybe_unused]] const F& f) const {
    if constexpr (!std::is_pointer_v<Iterator>) {
      if (first.narrow != nullptr) strided_rows<const uint32_t*>{{}, first.narrow, 1, 0}.locate(item, f);
    }
  }
};

template <class Iterator>
inline constexpr bool are_valid_ids<graph_entries<Iterator>> = true;

/// Whether the kernel form of weights is stored, or only looked up by the ids of graphs. None of those is ever dropped.
template <class Weights>
inline constexpr bool are_edge_weights = Weights::is_leaf;
template <class Rows, class Iterator>
inline constexpr bool are_edge_weights<gathered_rows<Rows, graph_entries<Iterator>>> = are_edge_weights<Rows>;
template <class Rows, class Reader>
inline constexpr bool are_edge_weights<computed_entries<Rows, Reader>> = !Rows::is_leaf && are_edge_weights<Rows>;

/// Item i is the row of the table that edge i's id in `Part` names (core/graph_parts.hpp). Only a table drops items.
template <class Table, class Part>
struct graph_lookup_items : looked_up_items<Table> {
  static constexpr bool is_expanded = false;
  static constexpr bool on_device = Table::on_device || Part::on_device;
  static constexpr size_t arrays = Table::arrays + 1;

  Part part;

  graph_lookup_items(const Table& rows, const Part& given) : looked_up_items<Table>(rows), part(given) {}

  /// Groups that put together the edges which read the same row.
  decltype(auto) lookups() const { return part.lookups(); }

  std::optional<int64_t> count(int /*axis*/) const { return part.ids().size; }
  static const geometry* id_shape() { return nullptr; }

  void place(const item_site& site) {
    this->place_table(site);
    check_graph_table(this->table_rows, part.ids().limit, Part::rows_name, part.ids().size, site);
    this->placed = entry_placement::flat("ids", part.ids().shape(), site.axis);
  }

  /// No output can overlap the ids, so they list no address.
  void list_inputs(argument_list& inputs) const {
    this->list_table(inputs);
    inputs.add_ids({"ids", nullptr, 0, &this->placed.shape}, this->placed.shape);
  }

  template <class F>
  void for_each_lookup(const F& f) {
    item_node<Table>::for_each_lookup(f);
    f(*this);
  }

  auto batches(const layout& merged) const {
    const auto first = part.ids().as_array().first;
    using ids = graph_entries<plain_t<decltype(first)>>;
    return gathered_rows<decltype(this->table().batches(merged)), ids>{
        {detail::tuple_of(this->table().batches(merged), ids{{}, first})}, part.ids().size, this->table_rows, -1};
  }
};

template <class Node>
inline constexpr bool is_graph_lookup = false;
template <class Table, class Part>
inline constexpr bool is_graph_lookup<graph_lookup_items<Table, Part>> = true;

}  // namespace strew::detail
