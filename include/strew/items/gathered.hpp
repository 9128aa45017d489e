// Items that are looked up in a table.
#pragma once

#include "../core/groups.hpp"
#include "graph_lookup.hpp"
#include "looked_up.hpp"

namespace strew {
namespace detail {

/// The ids of gathered items as an index into `table_rows` rows, which is how a back end checks them.
grouping table_index(group_spec ids, int64_t table_rows, settings asked);

template <class Table, class Ids>
struct gathered_items : looked_up_items<Table> {
  static constexpr bool is_expanded = false;
  static constexpr bool on_device = Table::on_device || Ids::on_device;
  static constexpr size_t arrays = Table::arrays + 1;

  id_groups<group_kind::index, Ids> ids;

  template <class Source>
  gathered_items(const Table& rows, const Source& source)
      : looked_up_items<Table>(rows), ids(detail::make_groups<group_kind::index>(source)) {}

  std::optional<int64_t> count(int /*axis*/) const { return ids.ids.shape.size(); }
  const geometry* id_shape() const { return &ids.ids.shape; }

  void place(const item_site& site) {
    check_item_count("ids", ids.ids.shape.size(), site);
    this->place_table(site);
    this->placed = entry_placement::flat("ids", ids.ids.shape, site.axis);
  }

  void list_inputs(argument_list& inputs) const {
    this->list_table(inputs);
    inputs.add_ids(detail::footprint_of("ids", ids.ids), this->placed.shape);
  }

  template <class F>
  void for_each_lookup(const F& f) {
    item_node<Table>::for_each_lookup(f);
    f(*this);
  }

  grouping as_index(const settings& asked) const { return table_index(ids.spec(), this->table_rows, asked); }

  auto batches(const layout& merged) const { return this->batches_with(ids.ids.first, ids.padding.value, merged); }
};

template <class Table, class Ids>
auto make_gathered(const Table& table, const Ids& ids) {
  const auto rows = detail::as_items(table, "table");
  if constexpr (is_graph_part<borrowed_t<Ids>>) {
    return graph_lookup_items<plain_t<decltype(rows)>, borrowed_t<Ids>>(rows, detail::borrowed(ids));
  } else {
    using index = decltype(detail::make_groups<group_kind::index>(ids));
    return gathered_items<plain_t<decltype(rows)>, decltype(index::ids)>(rows, ids);
  }
}

}  // namespace detail

/// Item i is table[ids[i]], along the reduced axis. Ids of higher rank count in row-major order, and may be padded().
///
/// The table is an array or any other items. An id outside it is an index_error, or drops its item under
/// skip_out_of_range(), and is never followed. With the ids of a graph, the table needs a row for each of its nodes.
template <class Table, class Ids>
auto gathered(Table&& table, Ids&& ids) {
  detail::keeper kept;
  return kept.wrap(detail::make_gathered(kept(std::forward<Table>(table)), kept(std::forward<Ids>(ids))));
}

}  // namespace strew

#if STREW_DETAIL_INCLUDES_BODIES
#include "gathered.inl"
#endif
