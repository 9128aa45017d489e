// A table that is the sum of another along its first axis, as the gradient of a source is over its sets of weights.
#pragma once

#include "stored.hpp"

namespace strew::detail {

/// The planes take the last coordinate of a batch. No call needs it, since they and the items have an axis each.
inline constexpr int plane_coordinate = max_batch_rank - 1;

/// Each back end adds up in_plane(p) in its own way, so `Table` never has its batch picked. All planes drop the same
/// rows.
template <class Table>
struct plane_sum_rows {
  using value_type = typename Table::value_type;
  using lane_types = typename Table::lane_types;
  static constexpr bool is_addressable = Table::is_addressable;
  static constexpr bool is_indirect = Table::is_indirect;
  static constexpr bool has_weights = Table::has_weights;
  static constexpr int64_t column_bytes = Table::column_bytes;

  Table table;
  int64_t planes;
  batch_index batch;

  STREW_DETAIL_INLINE plane_sum_rows operator[](const batch_index& picked) const { return {table, planes, picked}; }

  STREW_DETAIL_INLINE auto in_plane(int64_t plane) const {
    batch_index index = batch;
    index.rank = max_batch_rank;
    index.at[plane_coordinate] = plane;
    return table[index];
  }

  template <class F>
  void for_each_array(const F& f) const {
    table.for_each_array(f);
  }
};

template <class Table>
struct plane_sum_items : described_items {
  using value_type = typename Table::value_type;
  static constexpr bool on_device = Table::on_device;
  static constexpr size_t arrays = Table::arrays;

  Table table;
  int64_t planes;
  geometry shape;

  int rank() const { return table.rank(); }
  std::optional<int64_t> count(int axis) const { return table.count(axis); }

  void place(const item_site& site) {
    table.place(site);
    shape = table.shape;
    if (planes != 1) shape.extent[0] = 1;
  }

  void list_inputs(argument_list& inputs) const { table.list_inputs(inputs); }

  template <class F>
  void for_each_lookup(const F& f) {
    table.for_each_lookup(f);
  }

  auto batches(layout merged) const {
    if (planes > 1) {
      for (; merged.batch_rank < max_batch_rank; ++merged.batch_rank) merged.batch_axis[merged.batch_rank] = -1;
      merged.batch_axis[plane_coordinate] = 0;
    }
    return plane_sum_rows<decltype(table.batches(merged))>{table.batches(merged), planes, {}};
  }
};

/// With one plane, the table need have no axis for it.
template <class Table>
plane_sum_items<Table> plane_sum(const Table& table, int64_t planes) {
  return {{}, table, planes, {}};
}

}  // namespace strew::detail
