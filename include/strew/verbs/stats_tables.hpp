// The step that softmax and the backward passes begin with: a reduction into a table in scratch.
#pragma once

#include "../core/backend.hpp"
#include "../items/place.hpp"
#include "../reducers/writer.hpp"

namespace strew::detail {

/// The values of one item that lie after the reduced axis; at least 1.
inline int64_t columns_of(geometry shape, int axis) {
  shape.make_row_major();
  return shape.stride[axis];
}

/// One output of the reducer.
struct summary_part {
  int64_t element_bytes;
  geometry shape;
  bool is_count;
  int64_t offset = 0;
};

/// Sets the offsets and strides, and returns the size of the table. The narrow rows of a group are put side by side,
/// since an item will want them all. Counts, which have other extents, stand apart.
inline int64_t lay_out_summary(summary_part* parts, size_t count, int axis) {
  constexpr int64_t alignment = 256;
  constexpr int64_t widest_shared_row = 128;
  const auto round_up = [](int64_t bytes, int64_t unit) { return capped_product(divide_up(bytes, unit), unit); };
  const auto columns = [&](size_t k) { return parts[k].shape.stride[axis]; };
  int64_t row_bytes = 0;
  int64_t unit = 1;
  for (size_t k = 0; k < count; ++k) {
    summary_part& part = parts[k];
    part.shape.make_row_major();
    if (part.is_count) continue;
    part.offset = round_up(row_bytes, part.element_bytes);
    row_bytes = capped_sum(part.offset, capped_product(columns(k), part.element_bytes));
    unit = std::lcm(unit, part.element_bytes);
  }
  row_bytes = round_up(row_bytes, unit);

  const auto shares_rows = [&](size_t k) { return !parts[k].is_count && row_bytes <= widest_shared_row; };
  int64_t total = 0;
  for (size_t k = 0; k < count; ++k) {
    if (!shares_rows(k)) continue;
    const int64_t width = columns(k);
    total = capped_product(parts[k].shape.size() / width, row_bytes);
    for (int j = 0; j <= axis; ++j)
      parts[k].shape.stride[j] = capped_product(parts[k].shape.stride[j] / width, row_bytes / parts[k].element_bytes);
  }
  for (size_t k = 0; k < count; ++k) {
    if (shares_rows(k)) continue;
    parts[k].offset = round_up(total, alignment);
    total = capped_sum(parts[k].offset, capped_product(parts[k].shape.size(), parts[k].element_bytes));
  }
  return total;
}

template <class Reducer, class Result = result_t<Reducer>>
using summary_types_t = std::conditional_t<is_tuple<Result>, Result, tuple<Result>>;

template <class Reducer, class Types = summary_types_t<Reducer>, class Indices = std::make_index_sequence<Types::size>>
class summary;

/// The results of a built-in reducer, as an array for each of its outputs.
template <class Reducer, class... T, size_t... I>
class summary<Reducer, tuple<T...>, std::index_sequence<I...>> {
  using traits = traits_of<Reducer>;

 public:
  /// The items have been placed. The arrays have a row for each group, or as many as are in flight.
  template <class Steps, class Items>
  summary(Steps& steps, const grouping& grouped, const Items& items, int64_t rows)
      : grouped_(grouped), item_shape_(items.shape), rows_(rows) {
    argument_list inputs;
    items.list_inputs(inputs);
    const geometry one_column{items.shape.rank, {1, 1, 1, 1, 1, 1, 1, 1}, {}};
    const geometry counted = without_spare_columns(items.shape, one_column, grouped, inputs.counted_axes);
    if (!traits::uses_values) item_shape_ = counted;
    const auto is_count = [](size_t k) { return (traits::count_outputs >> k & 1U) != 0; };
    summary_part parts[] = {{sizeof(T), is_count(I) ? counted : items.shape, is_count(I)}...};
    for (summary_part& part : parts) part.shape.extent[grouped.axis] = rows;
    auto* memory = steps.template take<std::byte>(lay_out_summary(parts, sizeof...(I), grouped.axis));
    arrays_ = detail::tuple_of(
        array<T*>{reinterpret_cast<T*>(memory == nullptr ? memory : memory + parts[I].offset), parts[I].shape}...);
  }

  const tuple<array<T*>...>& arrays() const { return arrays_; }

  auto tables() const { return detail::tuple_of(detail::as_items(at<I>(arrays_), "scratch")...); }

  /// Writes every group.
  template <class Steps, class Items, class Groups>
  void reduce(Steps& steps, settings asked, const Items& items, const Groups& groups, const Reducer& reducer) const {
    asked.keep_empty = false;
    const problem call = merge_axes(item_shape_, grouped_, asked, arguments_of(items));
    steps.reduce(call, items, groups, reducer,
                 detail::make_writer<Reducer>(arrays_, call.merged, asked, grouped_.items));
  }

  /// Then gives `out` the rows of a table that is made of tables(). Empty groups may be left unwritten.
  template <class Steps, class Items, class Groups, class Table, class Out>
  void reduce_and_gather(Steps& steps, settings asked, const Items& items, const Groups& groups, const Reducer& reducer,
                         Table table, const Out& out, const typename Out::value_type& fallback) const {
    static_assert(traits::uses_values, "Both steps have the items' shape.");
    static_assert(sizeof...(I) + Items::arrays + Table::arrays < max_arguments,
                  "strew: this call is made of too many arrays.");
    table.place({grouped_.axis, rows_, asked});
    argument_list arguments = arguments_of(items);
    arguments.add_rows(detail::footprint_of("out", out));
    table.list_inputs(arguments);
    asked.keep_empty = false;
    const problem call = merge_axes(item_shape_, grouped_, asked, arguments);
    asked.keep_empty = grouped_.groups > grouped_.items;
    const auto written = detail::batches_of(out, call.merged);
    steps.reduce_and_gather(call, items, groups, reducer,
                            detail::make_writer<Reducer>(arrays_, call.merged, asked, grouped_.items),
                            gather_step<Table, plain_t<decltype(written)>>{
                                table, rows_, columns_of(item_shape_, grouped_.axis), written, fallback});
  }

 private:
  template <class Items>
  argument_list arguments_of(const Items& items) const {
    argument_list arguments;
    (arguments.add_rows(detail::footprint_of("scratch", at<I>(arrays_))), ...);
    items.list_inputs(arguments);
    return arguments;
  }

  grouping grouped_;
  geometry item_shape_;
  int64_t rows_;
  tuple<array<T*>...> arrays_;
};

}  // namespace strew::detail
