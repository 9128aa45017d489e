// Items that are looked up in a table.
#pragma once

#include "../core/groups.hpp"
#include "entries.hpp"

namespace strew {
namespace detail {

/// An id that is padding or outside the table drops its item. Where that is an error, the back end reports it.
template <class Table, class Ids>
struct gathered_rows : node_rows<gathered_rows<Table, Ids>, Table, Ids> {
  static constexpr bool is_indirect = true;

  int64_t items;
  int64_t table_rows;
  int64_t padding;  // -1 for none

  template <class OtherTable, class OtherIds>
  STREW_DETAIL_INLINE gathered_rows<OtherTable, OtherIds> with_children(const OtherTable& table,
                                                                        const OtherIds& ids) const {
    return {{detail::tuple_of(table, ids)}, items, table_rows, padding};
  }

  STREW_DETAIL_INLINE int64_t id(int64_t item) const { return to_int64(detail::at<1>(this->children)[item]); }

  STREW_DETAIL_INLINE bool has(int64_t item) const {
    const int64_t row = id(item);
    return in_range(row, table_rows) && row != padding && this->child().has(lookup{row, item});
  }

  template <class Flag>
  STREW_DETAIL_INLINE auto look_up(int64_t item, Flag& is_present) const {
    const int64_t row = is_present ? id(item) : -1;
    is_present = both(in_range(row, table_rows), row != padding);
    return this->child().look_up(lookup{row, item}, is_present);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate(int64_t item, const F& f) const {
    if (STREW_DETAIL_LIKELY(in_range(item, items))) this->child().locate(lookup{id(item), item}, f);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate_entries(int64_t item, const F& f) const {
    detail::at<1>(this->children).locate_entries(item, f);
  }

  template <class F>
  STREW_DETAIL_INLINE static void locate_own(int64_t /*item*/, const F& /*f*/) {}
};

/// The number of rows of a table. Throws if its description does not tell it.
int64_t known_table_rows(std::optional<int64_t> count);

/// The ids of gathered items as an index into `table_rows` rows, which is how a back end checks them.
grouping table_index(group_spec ids, int64_t table_rows, settings asked);

/// The base of gathered and expanded items. Their child is a table, and each item has an id.
template <class Table>
struct looked_up_items : item_node<Table> {
  int64_t table_rows = 0;
  entry_placement placed;  // Of the ids

  explicit looked_up_items(const Table& rows) : item_node<Table>(rows) {}

  const Table& table() const { return this->child(); }

  void place_table(const item_site& site) {
    table_rows = known_table_rows(table().count(site.axis));
    item_node<Table>::place({site.axis, table_rows, site.asked});
    this->shape.extent[site.axis] = site.count;
    check_item_size(this->shape);
  }

  /// Lists the table's arrays. Any item may read any of their rows, so none is read in step with the items.
  void list_table(argument_list& inputs) const {
    const uint64_t in_step = inputs.in_step;
    table().list_inputs(inputs);
    inputs.in_step = in_step;
  }

  template <class Iterator>
  auto batches_with(const Iterator& ids, int64_t padding, const layout& merged) const {
    using rows =
        gathered_rows<decltype(table().batches(merged)), item_entries<strided_batches<Iterator>, entry_kind::ids>>;
    return rows{{detail::tuple_of(table().batches(merged), placed.batches<entry_kind::ids>(ids, merged))},
                this->shape.extent[merged.axis],
                table_rows,
                padding};
  }
};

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
  using index = decltype(detail::make_groups<group_kind::index>(ids));
  return gathered_items<plain_t<decltype(rows)>, decltype(index::ids)>(rows, ids);
}

}  // namespace detail

/// Item i is table[ids[i]], along the reduced axis. Ids of higher rank count in row-major order, and may be padded().
///
/// The table is an array or any other items. An id outside it is an index_error, or drops its item under
/// skip_out_of_range(), and is never followed.
template <class Table, class Ids>
auto gathered(Table&& table, Ids&& ids) {
  detail::keeper kept;
  return kept.wrap(detail::make_gathered(kept(std::forward<Table>(table)), kept(std::forward<Ids>(ids))));
}

}  // namespace strew

#if !defined(STREW_SEPARATE_COMPILATION)
#include "gathered.inl"
#endif
