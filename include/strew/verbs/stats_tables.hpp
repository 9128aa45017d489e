// Statistics of each group, in scratch. Softmax and the backward passes reduce into these, and then gather from them.
#pragma once

#include "../core/backend.hpp"
#include "../core/shape_checks.hpp"
#include "../items/place.hpp"
#include "../reducers/writer.hpp"

namespace strew::detail {

/// The number of values of one item that lie inside the reduced axis; at least 1.
int64_t columns_of(geometry shape, const grouping& grouped);

/// One output of the reducer. stats_layout sets its shape and its offset.
struct stats_part {
  int64_t element_bytes;
  bool is_count;
  geometry* shape;
  int64_t offset = 0;
};

/// The half of stats_tables that needs no types: where its arrays lie in one block of scratch.
class stats_layout {
 public:
  /// `rows` is the number of groups, or what rows_in_flight returned.
  stats_layout(const grouping& grouped, const geometry& items, int64_t rows);

  /// Gives each part its shape and its offset, and returns the bytes of all. `inputs` are the items' arrays. Without
  /// `uses_values`, the reducer only counts, and so the items need only one column.
  int64_t lay_out(stats_part* parts, size_t count, const argument_list& inputs, bool uses_values);

  /// The problem of the reduction into the parts.
  problem reduction(settings asked, const argument_list& arguments) const;

  const grouping& grouped() const { return grouped_; }
  int64_t rows() const { return rows_; }
  int64_t columns() const { return columns_of(item_shape_, grouped_); }

 private:
  grouping grouped_;
  geometry item_shape_;
  int64_t rows_;
};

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
  /// Takes the scratch for placed items. `rows` is as for stats_layout.
  template <class Steps, class Items>
  stats_tables(Steps& steps, const grouping& grouped, const Items& items, int64_t rows)
      : layout_(grouped, items.shape, rows) {
    argument_list inputs;
    items.list_inputs(inputs);
    stats_part parts[] = {{sizeof(T), (traits::count_outputs >> I & 1U) != 0, &at<I>(arrays_).shape}...};
    auto* memory = steps.template take<std::byte>(layout_.lay_out(parts, sizeof...(I), inputs, traits::uses_values));
    ((at<I>(arrays_).first = reinterpret_cast<T*>(memory == nullptr ? memory : memory + parts[I].offset)), ...);
  }

  const tuple<array<T*>...>& arrays() const { return arrays_; }

  /// A tuple of the arrays, as tables to gather from.
  auto tables() const { return detail::tuple_of(detail::as_items(at<I>(arrays_), "scratch")...); }

  /// Fills the arrays, also for empty groups.
  template <class Steps, class Items, class Groups>
  void reduce(Steps& steps, const settings& asked, const Items& items, const Groups& groups,
              const Reducer& reducer) const {
    const problem call = layout_.reduction(asked, arguments_of(items));
    steps.reduce(call, items, groups, reducer,
                 detail::make_writer<Reducer>(arrays_, call.merged, call.asked, call.grouped.items));
  }

  /// Fills the arrays, and gathers a lazy table that is made of tables() into `out`. The rows of empty groups, which
  /// no item asks for, may stay unwritten.
  template <class Steps, class Items, class Groups, class Table, class Out>
  void reduce_and_gather(Steps& steps, settings asked, const Items& items, const Groups& groups, const Reducer& reducer,
                         Table table, const Out& out, const typename Out::value_type& fallback) const {
    static_assert(traits::uses_values, "Both steps have the items' shape.");
    static_assert(sizeof...(I) + Items::arrays + Table::arrays < max_arguments,
                  "strew: this call is made of too many arrays.");
    table.place({layout_.grouped().axis, layout_.rows(), asked});
    argument_list arguments = arguments_of(items);
    arguments.add_rows(detail::footprint_of("out", out));
    table.list_inputs(arguments);
    const problem call = layout_.reduction(asked, arguments);
    asked.keep_empty = call.grouped.groups > call.grouped.items;
    const auto written = detail::batches_of(out, call.merged);
    steps.reduce_and_gather(
        call, items, groups, reducer, detail::make_writer<Reducer>(arrays_, call.merged, asked, call.grouped.items),
        gather_step<Table, plain_t<decltype(written)>>{table, layout_.rows(), layout_.columns(), written, fallback});
  }

 private:
  template <class Items>
  argument_list arguments_of(const Items& items) const {
    argument_list arguments;
    (arguments.add_rows(detail::footprint_of("scratch", at<I>(arrays_))), ...);
    items.list_inputs(arguments);
    return arguments;
  }

  stats_layout layout_;
  tuple<array<T*>...> arrays_;
};

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "stats_tables.inl"
#endif
