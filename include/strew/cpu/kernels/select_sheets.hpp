// Puts together the inner loops of a call that goes by sheets.
#pragma once

#include "../ids/read_groups.hpp"
#include "../schedule/sheets/sheet_passes.hpp"
#include "reduction_facts.hpp"
#include "select_gather.hpp"
#include "sheet_lanes.hpp"
#include "table_kernels.hpp"
#include "table_variance.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Kernel, class Function>
void compile_sheet_loop(Function& entry) {
  entry = entry_if<true, baseline_isa, Kernel, Function>;
}

/// Likewise `InLanes`, with vectors of Number, under an instruction set that is tuned.
template <template <class, class> class InLanes, class Scalar, class Call, class Number, class Function>
void compile_costly_sheet_loop(Function& entry) {
  entry = with_best_isa([](auto isa) {
    using isa_type = decltype(isa);
    using lanes = vector_lanes<isa_type, isa_type::vector_bytes / sizeof(Number), int32_t>;
    return entry_if<true, isa_type, std::conditional_t<is_tuned<isa_type>, InLanes<Call, lanes>, Scalar>, Function>;
  });
}

/// Whether a reduction is so costly that it gains from lanes that are loaded one by one.
template <class Items, class Reducer>
inline constexpr bool folds_in_lanes =
    traits_of<Reducer>::is_costly&& has_vector_form<Reducer> && !traits_of<Reducer>::uses_positions &&
    !absorbs<Reducer> && is_lane<compute_t<typename Items::value_type>> && STREW_DETAIL_SIMD != 0;

/// Whether runs are folded in registers. All other groups reach the kernels as ids.
template <item_order Order, class Reducer>
inline constexpr bool folds_sheet_runs = Order == item_order::by_offsets && !traits_of<Reducer>::is_costly;

/// Whether a reduction is so light that it gains from flattened sheets.
template <class Items, class Reducer>
inline constexpr bool folds_lists = false;

template <class T, class Reducer>
inline constexpr bool folds_lists<strided_batches<const T*>, Reducer> =
    std::is_arithmetic_v<state_t<Reducer>> && !may_use_positions<Reducer> && traits_of<Reducer>::uses_values;

/// The kernels refer to the items, the reducer, the writer and the identity of the reducer's form, which is `Reducer`.
template <item_order Order, class Reducer, class Items, class Given, class... Outputs>
sheet_kernels select_sheet_kernels(const problem& call, const Items& items, const Given& reducer,
                                   const writer<Outputs...>& out, [[maybe_unused]] const state_t<Reducer>& identity) {
  using typed = typed_call<Items, Reducer, writer<Outputs...>, Given>;
  using of_items = typename typed::without_out;
  sheet_kernels kernels{{&items, &reducer, &out, call.grouped.items, call.merged.width}, Items::column_bytes};
  kernels.runs_in_lanes = folds_in_lanes<Items, Reducer>;
  if constexpr (folds_sheet_runs<Order, Given>) {
    compile_sheet_loop<reduce_sheet_runs<typed>>(kernels.reduce_runs);
  } else {
    if constexpr (folds_in_lanes<Items, Reducer>) {
      compile_costly_sheet_loop<fold_sheet_in_lanes, fold_sheet<of_items>, of_items, accumulator_t<Reducer>>(
          kernels.fold);
    } else {
      compile_sheet_loop<fold_sheet<of_items>>(kernels.fold);
    }
    compile_sheet_loop<merge_slots<typename typed::reducer_only, one_lane<>, 0>>(kernels.merge);
    compile_sheet_loop<finish_sheet<typename typed::without_items>>(kernels.finish);
    if constexpr (folds_lists<Items, Reducer>) {
      compile_sheet_loop<fold_list<of_items>>(kernels.fold_list);
      if (has_unit_columns(items, call.merged.width)) kernels.flatten = fold_flattened;
      kernels.values = &items.strides;
    }
    kernels.identity = &identity;
    kernels.state_bytes = sizeof identity;
    if constexpr (std::is_arithmetic_v<state_t<Reducer>> && std::is_base_of_v<reducer_traits, Reducer>)
      kernels.starts_at_zero = identity == 0 && !math::signbit(static_cast<double>(identity));
    kernels.rounds = rounds_in_float<Reducer>;
    kernels.needs_count = detail::wants_count(Reducer(reducer));
    kernels.looks_up = Items::is_indirect;
    kernels.rules = out.rules;
    if constexpr (may_fold_into_out<item_order::by_ids, Reducer, Outputs...>)
      kernels.states_in_out = raw_output_of(at<0>(out.outputs));
  }
  return kernels;
}

/// The copier refers to `call`.
template <bool Scatters, class Table, class Out>
sheet_copier select_sheet_copier(const gather_call<Table, Out>& call) {
  sheet_copier copier{&call, nullptr, sizeof(typename Out::value_type)};
  using typed = gather_call<Table, Out>;
  using number = typename Table::value_type;
  if constexpr (!Scatters && is_transformed<Table> && std::is_floating_point_v<number> && moves_in_vectors<Table>) {
    copier.runs_in_lanes = true;
    compile_costly_sheet_loop<gather_sheet_in_lanes, copy_sheet<typed, false>, typed, number>(copier.copy);
  } else {
    compile_sheet_loop<copy_sheet<typed, Scatters>>(copier.copy);
  }
  if constexpr (is_plain_copy<Table, Out> && alignof(typename Out::value_type) <= cache_line) {
    using value = typename Out::value_type;
    if (!has_unit_columns(call.table, call.width) || !has_unit_columns(call.out, call.width)) return copier;
    // The passes only read the table.
    const raw_output table{reinterpret_cast<std::byte*>(const_cast<value*>(call.table.first)), sizeof(value),
                           &call.table.strides};
    copier.per_item = Scatters ? table : raw_output_of(call.out);
    copier.per_group = Scatters ? raw_output_of(call.out) : table;
  }
  return copier;
}

}  // namespace strew::detail::STREW_DETAIL_CPU
