// Tells the passes what they need to know of a reduction's types.
#pragma once

#include "../../reducers/rounding.hpp"
#include "../ids/read_groups.hpp"
#include "../schedule/selected_kernels.hpp"
#include "../simd/vector_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Whether the types let out serve as the state table.
template <item_order Order, class Reducer, class... Outputs>
inline constexpr bool may_fold_into_out =
    (Order == item_order::by_ids || Order == item_order::by_sorted_ids) && traits_of<Reducer>::state_is_result &&
    ((Outputs::is_addressable && std::is_same_v<state_t<Reducer>, typename Outputs::value_type>)&&...);

template <class... Outputs, size_t... I>
bool has_unit_columns(const writer<Outputs...>& out, int64_t width, std::index_sequence<I...> /*outputs*/) {
  return (has_unit_columns(at<I>(out.outputs), width) && ...);
}

template <class Items>
row_access access_to(const Items& items, int64_t width, bool is_permuted) {
  if (Items::is_indirect || is_permuted) return row_access::scattered;
  bool is_dense = true;
  items.for_each_array([&](const auto& array) { is_dense = is_dense && array.has_dense_rows(width); });
  return is_dense ? row_access::dense : row_access::strided;
}

template <class... Outputs, size_t... I>
void list_outputs([[maybe_unused]] const writer<Outputs...>& out, [[maybe_unused]] int64_t width,
                  [[maybe_unused]] kernel_facts& facts, std::index_sequence<I...> /*outputs*/) {
  if constexpr (sizeof...(I) <= max_staged_outputs && !(is_count_output<Outputs> || ...)) {
    ((facts.outputs[I] = raw_output_of(at<I>(out.outputs))), ...);
    if ((facts.outputs[I].is_dense(width) && ...)) facts.dense_outputs = sizeof...(I);
  }
}

template <item_order Order, class Items, class Reducer, class... Outputs>
kernel_facts facts_of(int64_t width, bool has_one_column, const Reducer& reducer, const writer<Outputs...>& out) {
  kernel_facts facts;
  facts.state_bytes = sizeof(state_t<Reducer>);
  facts.item_bytes = Items::column_bytes;
  facts.out_bytes = (int64_t{sizeof(typename Outputs::value_type)} + ...);
  facts.rounds = rounds_in_float<Reducer>;
  facts.is_exact = traits_of<Reducer>::is_exact;
  facts.needs_count = detail::wants_count(reducer);
  facts.finishes_any_group = out.rules.overwrites() && traits_of<Reducer>::vectors_finish_empty;
  facts.ignores_empty_groups = out.rules.keep_empty && traits_of<Reducer>::position_outputs == 0;
  facts.looks_up_runs = Order != item_order::by_ids && Items::is_indirect;
  facts.rules = out.rules;
  // Out can be the state table only for one column, since vectors in a table are aligned and those in out need not be.
  // Clearing the groups that have items goes by their ids, and so cannot tell which items are dropped.
  facts.states_are_results = may_fold_into_out<Order, Reducer, Outputs...> && has_one_column &&
                             !(Items::is_indirect && facts.clears_touched_groups());
  list_outputs(out, width, facts, std::index_sequence_for<Outputs...>{});
  // A checked output is not staged: some groups would be filled in as empty that are not, and that result may not fit.
  if (writer<Outputs...>::is_checked && traits_of<Reducer>::uses_values) facts.dense_outputs = 0;
  return facts;
}

template <item_order Order, class Items, class Reducer, class Writer>
kernel_facts facts_of(const problem& call, const Reducer& reducer, const Writer& out) {
  return facts_of<Order, Items>(call.merged.width, call.merged.full_width == 1, reducer, out);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
