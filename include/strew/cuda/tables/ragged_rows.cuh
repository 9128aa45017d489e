// Rows of several widths, for the wide kernel. It takes all rows to be as wide as the widest, and the threads past the
// end of a narrower one neither load nor store.
#pragma once

#include "../kernels/reduce.cuh"
#include "open_bags.cuh"

namespace strew::detail::gpu {

/// The layout of such a call. The pairs of lanes that read a quantised row together must both have a column.
inline layout ragged_layout(int64_t widest) {
  layout merged;
  merged.width = merged.full_width = divide_up(widest, 2 * quantized_pack_columns) * (2 * quantized_pack_columns);
  return merged;
}

template <class T>
STREW_DETAIL_DEVICE T zeroed() {
  T value;
  std::memset(static_cast<void*>(&value), 0, sizeof value);
  return value;
}

/// The base of a leaf whose rows are read as those of `Leaf`.
template <class Leaf>
struct ragged_leaf : leaf_traits {
  using value_type = typename Leaf::value_type;
  using lane_types = typename Leaf::lane_types;
  static constexpr bool is_indirect = true;
  static constexpr bool is_addressable = true;
  static constexpr int64_t column_bytes = Leaf::column_bytes;
  static constexpr int pack_columns = Leaf::pack_columns;

  ragged_columns columns;

  template <class F>
  void for_each_array(const F& f) const {
    f(columns);
  }
};

/// Item i is the row that ids[i] names, in the table of its feature.
template <class Stored>
struct table_rows : ragged_leaf<typename table_reader<Stored>::leaf> {
  using leaf = in_batch_t<typename table_reader<Stored>::leaf>;

  struct ref {
    row_number row;
    uint32_t feature;
  };

  table_ids ids;

  STREW_DETAIL_INLINE table_rows operator[](const batch_index& /*batch*/) const { return *this; }

  STREW_DETAIL_DEVICE ref look_up(int64_t item, bool& is_present) const {
    const table_row found = is_present ? ids[item] : table_row{-1, 0};
    is_present = found.feature >= 0;
    return {row_number::of(found.row), static_cast<uint32_t>(found.feature)};
  }

  template <class Lanes>
  STREW_DETAIL_DEVICE loaded_t<leaf, Lanes::count> load(const ref& at, int64_t column) const {
    if (column >= ids.tables[at.feature].width) return gpu::zeroed<loaded_t<leaf, Lanes::count>>();
    return leaf_of(at).template load<Lanes>(at.row, column);
  }

  template <class Lanes, class Raw>
  STREW_DETAIL_DEVICE pack<typename leaf::value_type, Lanes::count> values(const ref& at, const Raw& raw) const {
    return leaf_of(at).template values<Lanes>(at.row, raw);
  }

 private:
  STREW_DETAIL_DEVICE leaf leaf_of(const ref& at) const {
    return table_reader<Stored>::leaf_of(ids.tables[at.feature])[batch_index{}];
  }
};

template <class T>
struct ragged_row {
  strided_row<T*> row;
  int64_t width;

  template <class Lanes>
  STREW_DETAIL_INLINE auto load(int64_t column) const {
    using values = decltype(row.template load<Lanes>(column));
    return column < width ? row.template load<Lanes>(column) : values(T{});
  }

  template <class Lanes, class Values>
  STREW_DETAIL_INLINE void store(int64_t column, const Values& values) const {
    if (column < width) row.template store<Lanes>(column, values);
  }
};

/// An output whose group is a bag: one feature's columns of one sample's row.
template <class T>
struct bag_outputs : strided_batches<T*> {
  const table_ref* tables;
  int64_t batch;

  STREW_DETAIL_INLINE bag_outputs operator[](const batch_index& /*batch*/) const { return *this; }

  STREW_DETAIL_INLINE ragged_row<T> operator[](int64_t bag) const {
    const int64_t feature = bag / batch;
    const table_ref& table = tables[feature];
    const addressing& step = this->strides;
    return {{this->first + (bag - feature * batch) * step.row + table.first_column * step.column, step.column},
            table.width};
  }
};

inline namespace STREW_DETAIL_ARCHITECTURES {

/// The bags of many tables, in the two launches of any sorted reduction.
template <class Stored, bool KeepsWeight, class Lookups, class Groups, class Reducer, class T>
void reduce_bags(context& ctx, error_reporter& errors, const bags_problem& call, const Lookups& lookups,
                 const Groups& given, const Reducer& reducer, const writer<strided_batches<T*>>& out) {
  const table_list& tables = call.tables;
  const any_groups groups = open_groups(ctx, errors, call.bags, given, call.asked.unchecked);
  const table_ids ids = gpu::open_table_ids<Groups>(ctx, call, lookups, groups);
  if (call.bags.groups == 0 || tables.columns == 0) return groups.check_later();
  gpu::check_memory(ctx, "out", out);

  const table_rows<Stored> rows{{{}, {tables.has_unit_columns, tables.widest_pack}}, ids};
  const bag_outputs<T> bags{detail::at<0>(out.outputs), ids.tables, call.bags.batch};
  gpu::reduce_along_path<is_unsorted_index<Groups>, false>(
      ctx, {call.bags, ragged_layout(tables.widest), call.asked},
      detail::times_weights<KeepsWeight>(rows, gpu::weights_of(lookups)), 1, groups, reducer,
      writer<bag_outputs<T>>{detail::tuple_of(bags), out.rules});
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
