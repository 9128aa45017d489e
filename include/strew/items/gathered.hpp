// Items that are looked up in a table.
#pragma once

#include "../core/groups.hpp"
#include "entries.hpp"

namespace strew {
namespace detail {

/// An id that is padding or outside the table drops its item. Where that is an error, the back end says so.
template <class Table, class Ids>
struct gathered_rows {
  using value_type = typename Table::value_type;
  using lane_types = typename Table::lane_types;
  static constexpr bool is_addressable = Table::is_addressable;
  static constexpr bool is_indirect = true;
  static constexpr bool has_weights = Table::has_weights;
  static constexpr int64_t column_bytes = Table::column_bytes;

  Table table;
  Ids ids;
  int64_t items;
  int64_t table_rows;
  int64_t padding;  // -1 for none

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    return gathered_rows<decltype(table[batch]), decltype(ids[batch])>{table[batch], ids[batch], items, table_rows,
                                                                       padding};
  }

  STREW_DETAIL_INLINE int64_t id(int64_t item) const { return to_int64(ids[item]); }

  STREW_DETAIL_INLINE bool has(int64_t item) const {
    const int64_t row = id(item);
    return in_range(row, table_rows) && row != padding && table.has(lookup{row, item});
  }

  STREW_DETAIL_INLINE auto operator[](int64_t item) const { return table[lookup{id(item), item}]; }

  template <class F>
  STREW_DETAIL_INLINE void locate(int64_t item, const F& f) const {
    if (STREW_DETAIL_LIKELY(in_range(item, items))) table.locate(lookup{id(item), item}, f);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate_entries(int64_t item, const F& f) const {
    ids.locate(item, f);
  }

  template <class F>
  void for_each_array(const F& f) const {
    table.for_each_array(f);
  }
};

/// What gathered and expanded items share: a table, and an id for each item.
template <class Table>
struct looked_up_items : described_items {
  using value_type = typename Table::value_type;

  Table table;
  geometry shape;
  int64_t table_rows;
  entry_placement placed;

  int rank() const { return table.rank(); }

  void place_table(const item_site& site) {
    table_rows = known_count(table.count(site.axis));
    table.place({site.axis, table_rows, site.asked});
    shape = table.shape;
    shape.extent[site.axis] = site.count;
    if (shape.size() >= size_limit) fail<shape_error>({"the size of the items overflows: extents ", to_text(shape)});
  }

  void list_table(argument_list& inputs) const {
    const uint64_t in_step = inputs.in_step;
    table.list_inputs(inputs);
    inputs.in_step = in_step;
  }

  template <class Iterator>
  auto looked_up(const Iterator& ids, int64_t padding, const layout& merged) const {
    using rows = gathered_rows<decltype(table.batches(merged)), entry_line<strided_batches<Iterator>>>;
    return rows{table.batches(merged), placed.batches(ids, merged), shape.extent[merged.axis], table_rows, padding};
  }

 private:
  static int64_t known_count(std::optional<int64_t> count) {
    if (!count) fail<shape_error>({"a table that is expanded by offsets, starts or lengths does not tell its rows"});
    return *count;
  }
};

template <class Table, class Ids>
struct gathered_items : looked_up_items<Table> {
  static constexpr bool is_expanded = false;
  static constexpr bool on_device = Table::on_device || Ids::on_device;
  static constexpr size_t arrays = Table::arrays + 1;

  id_groups<group_kind::index, Ids> ids;

  std::optional<int64_t> count(int /*axis*/) const { return ids.ids.shape.size(); }
  const geometry* id_shape() const { return &ids.ids.shape; }

  void place(const item_site& site) {
    check_item_count("ids", ids.ids.shape.size(), site);
    this->place_table(site);
    this->placed = entry_placement::flat("ids", ids.ids.shape, site.axis);
  }

  void repeat(int64_t times) { this->table.repeat(times); }

  void list_inputs(argument_list& inputs) const {
    this->list_table(inputs);
    inputs.add_ids(detail::footprint_of("ids", ids.ids), this->placed.shape);
  }

  template <class F>
  void for_each_lookup(const F& f) {
    this->table.for_each_lookup(f);
    f(*this);
  }

  /// The ids as an index into the table's rows, which is how a back end checks them.
  grouping as_index(const settings& asked) const {
    group_spec spec = ids.spec();
    spec.count = this->table_rows;
    settings along_last_axis = asked;
    along_last_axis.dim.reset();
    grouping grouped = standalone_grouping(spec, along_last_axis);
    grouped.name = "ids";
    return grouped;
  }

  auto batches(const layout& merged) const { return this->looked_up(ids.ids.first, ids.padding.value_or(-1), merged); }
};

}  // namespace detail

/// Item i is table[ids[i]], along the reduced axis. Ids of higher rank count in row-major order, and may be padded().
///
/// The table is an array or any other items. An id outside it is an index_error, or drops its item under
/// skip_out_of_range(), and is never followed.
template <class Table, class Ids>
auto gathered(Table&& table, Ids&& ids) {
  const auto rows = detail::as_items(std::forward<Table>(table), "table");
  const auto index = by_index(std::forward<Ids>(ids));
  return detail::gathered_items<detail::plain_t<decltype(rows)>, decltype(index.ids)>{{{}, rows, {}, 0, {}}, index};
}

}  // namespace strew
