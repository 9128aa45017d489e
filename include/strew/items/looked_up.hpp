// What all items share that are looked up in a table: their kernel form, and the base of their descriptions.
#pragma once

#include "entries.hpp"

namespace strew::detail {

/// Whether the kernel form of some ids has only rows of the table, so that kernels need not test them.
template <class Ids>
inline constexpr bool are_valid_ids = false;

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
    return (are_valid_ids<Ids> || (in_range(row, table_rows) && row != padding)) &&
           this->child().has(lookup{row, item});
  }

  template <class Flag>
  STREW_DETAIL_INLINE auto look_up(int64_t item, Flag& is_present) const {
    const int64_t row = is_present ? id(item) : -1;
    if constexpr (!are_valid_ids<Ids>) is_present = both(in_range(row, table_rows), row != padding);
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

/// Throws unless a table has the rows that a graph's ids need, and the call has an item for each edge.
void check_graph_table(int64_t table_rows, int64_t needed, const char* rows_name, int64_t edges, const item_site& site);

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

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "looked_up.inl"
#endif
