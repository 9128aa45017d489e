// Statistics of each group, in scratch. Softmax and the backward passes reduce into these, and then gather from them.
#pragma once

#include "../core/backend.hpp"
#include "../core/shape_checks.hpp"
#include "../items/place.hpp"
#include "../reducers/writer.hpp"

namespace strew::detail {

/// The number of values of one item that lie after the reduced axis; at least 1.
STREW_DETAIL_COMPILED int64_t columns_of(geometry shape, int axis);

/// The shape of items with only one column, as a count needs. Bit k of `counted_axes` keeps axis k.
STREW_DETAIL_COMPILED geometry shape_for_counts(const geometry& items, const grouping& grouped, unsigned counted_axes);

/// One output of the reducer, and its place in the block of scratch.
struct stats_part {
  int64_t element_bytes;
  bool is_count;
  geometry shape;
  int64_t offset = 0;
};

/// Gives each part `rows` rows, its strides and its offset, and returns the bytes of all. A group's narrow rows lie
/// side by side, since an item reads them all. Counts have other extents, and lie apart.
STREW_DETAIL_COMPILED int64_t lay_out_stats(stats_part* parts, size_t count, int axis, int64_t rows);

/// The types of a reducer's outputs, as a tuple.
template <class Reducer, class Result = result_t<Reducer>>
using stats_types_t = std::conditional_t<is_tuple<Result>, Result, tuple<Result>>;

template <class Reducer, class Types = stats_types_t<Reducer>, class Indices = std::make_index_sequence<Types::size>>
class stats_tables;

/// The results of a reducer, as an array in scratch for each of its outputs.
template <class Reducer, class... T, size_t... I>
class stats_tables<Reducer, tuple<T...>, std::index_sequence<I...>> {
  using traits = traits_of<Reducer>;

 public:
  /// Takes the scratch for placed items. `rows` is the number of groups, or what rows_in_flight returned.
  template <class Steps, class Items>
  stats_tables(Steps& steps, const grouping& grouped, const Items& items, int64_t rows)
      : grouped_(grouped), item_shape_(items.shape), rows_(rows) {
    argument_list inputs;
    items.list_inputs(inputs);
    const geometry counted = shape_for_counts(items.shape, grouped, inputs.counted_axes);
    if (!traits::uses_values) item_shape_ = counted;
    stats_part parts[] = {{sizeof(T), is_count(I), is_count(I) ? counted : items.shape}...};
    auto* memory = steps.template take<std::byte>(lay_out_stats(parts, sizeof...(I), grouped.axis, rows));
    arrays_ = detail::tuple_of(
        array<T*>{reinterpret_cast<T*>(memory == nullptr ? memory : memory + parts[I].offset), parts[I].shape}...);
  }

  const tuple<array<T*>...>& arrays() const { return arrays_; }

  /// A tuple of the arrays, as tables to gather from.
  auto tables() const { return detail::tuple_of(detail::as_items(at<I>(arrays_), "scratch")...); }

  /// Fills the arrays, also for empty groups.
  template <class Steps, class Items, class Groups>
  void reduce(Steps& steps, settings asked, const Items& items, const Groups& groups, const Reducer& reducer) const {
    asked.keep_empty = false;
    const problem call = merge_axes(item_shape_, grouped_, asked, arguments_of(items));
    steps.reduce(call, items, groups, reducer,
                 detail::make_writer<Reducer>(arrays_, call.merged, asked, grouped_.items));
  }

  /// Fills the arrays, and gathers a lazy table that is made of tables() into `out`. The rows of empty groups, which
  /// no item asks for, may stay unwritten.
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
  static constexpr bool is_count(size_t output) { return (traits::count_outputs >> output & 1U) != 0; }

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

#if !defined(STREW_SEPARATE_COMPILATION)
#include "stats_tables.inl"
#endif
