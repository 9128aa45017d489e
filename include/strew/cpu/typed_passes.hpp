// Selects a step's kernels, and runs its pass. Nothing here depends on the policy, or on the type of the ids.
#pragma once

#include "kernels/element_weights.hpp"
#include "kernels/select_reduction.hpp"
#include "kernels/select_sheets.hpp"
#include "kernels/uncounted_sums.hpp"
#include "kernels/update_kernels.hpp"
#include "kernels/updating_output.hpp"
#include "schedule/counting_all_items.hpp"
#include "schedule/sheets/sheet_passes.hpp"
#include "schedule/sorted/reduce_sorted.hpp"
#include "schedule/unsorted/reduce_unsorted.hpp"
#include "schedule/update/update.hpp"
#include "schedule/weight_sets.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class T>
inline constexpr bool is_plain_number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

template <item_order Order, bool Updates, bool Rounds = true>
void run_reduction(const host_context& context, const problem& call, const id_lines& ids,
                   const reduction_kernels& kernels, [[maybe_unused]] const fused_gather* then) {
  if constexpr (Order == item_order::by_ids) {
    constexpr auto reduce = Updates ? update_by_ids : Rounds ? reduce_by_ids : reduce_exactly_by_ids;
    reduce(context, call, ids, kernels);
  } else if constexpr (Order == item_order::by_sorted_ids) {
    reduce_by_sorted_ids(context, call, ids, kernels, then);
  } else if constexpr (Order == item_order::by_offsets) {
    reduce_by_offsets(context, call, ids, kernels, then);
  } else {
    (is_per_item(ids.grouped.kind) ? reduce_by_sorted_ids : reduce_by_offsets)(context, call, ids, kernels, then);
  }
}

/// Selects the kernels of a reduction, and runs its pass. If it `Updates`, empty groups are kept, and cost nothing.
template <item_order Order, bool Updates = false, class Items, class Reducer, class Writer>
void reduce_rows(const host_context& context, const problem& call, const id_lines& ids, const Items& items,
                 const Reducer& reducer, const Writer& out, const fused_gather* then = nullptr) {
  if constexpr (Order == item_order::by_ids && is_float_sum<Reducer>) {
    if (adds_in_double(call)) return reduce_rows<Order, Updates>(context, call, ids, items, in_double<Reducer>{}, out);
  }
  const selected_kernels kernels = select_kernels<Order>(call, ids.order != nullptr, items, reducer, out);
  if constexpr (Updates && is_plain_number<state_t<Reducer>> && !is_updating<Writer>) {
    if (call.merged.full_width == 1 && call.grouped.items >= call.grouped.groups)
      return reduce_by_ids(context, call, ids, uncounted_sums<state_t<Reducer>>(kernels));
  }
  constexpr bool looks_up_heads = Items::broadcasts && Items::is_indirect;
  if constexpr (Items::has_weights || looks_up_heads) {
    const int axis = weight_set_axis(call, call.merged.weight_axes | (looks_up_heads ? call.merged.split_axes : 0U));
    if (then == nullptr && axis >= 0) {
      const weight_set_kernels sets(call, axis, kernels);
      const std::conditional_t<drops_by_weight<Items>, counting_all_items, const reduction_kernels&> counted(sets);
      return run_reduction<Order, Updates, rounds_in_float<Reducer>>(context, sets.call(), ids, counted, nullptr);
    }
  }
  run_reduction<Order, Updates, rounds_in_float<Reducer>>(context, call, ids, kernels, then);
}

/// Reduces items that have a weight for each column, if that suits the call. Returns whether it has.
template <item_order Order, class Items, class Reducer, class... Outputs>
bool reduce_by_element_weights([[maybe_unused]] const host_context& context, [[maybe_unused]] const problem& call,
                               [[maybe_unused]] const id_lines& ids, [[maybe_unused]] const Items& items,
                               [[maybe_unused]] const Reducer& reducer,
                               [[maybe_unused]] const writer<Outputs...>& out) {
  if constexpr (may_weigh_elements<Items, Reducer, Outputs...>()) {
    if (call.merged.width != 1 || call.merged.weight_axes == 0) return false;
    const auto products = weighed_by_element(items);
    const writer<Outputs...> rows{detail::tuple_of(with_unit_columns{}(at<0>(out.outputs))), out.rules};
    const addressing* arrays[max_arguments] = {&at<0>(rows.outputs).strides};
    size_t count = 1;
    products.for_each_array([&](const auto& array) { arrays[count++] = &array.strides; });
    const problem wide{call.grouped, with_weights_as_columns(call, arrays, count), call.asked};
    const int64_t width = wide.merged.width;

    using product_rows = plain_t<decltype(products)>;
    using typed = typed_call<product_rows, Reducer, writer<Outputs...>>;
    const inner_loops* loops = select_element_weight_loops<typed, Order>(width);
    if (loops == nullptr || !suits_vectors(products, width)) return false;
    const selected_kernels kernels(facts_of<Order, product_rows>(wide, reducer, rows),
                                   {&products, &reducer, &rows, call.grouped.items, width}, *loops,
                                   access_to(products, width, ids.order != nullptr));
    run_reduction<Order, false>(context, wide, ids, kernels, nullptr);
    return true;
  } else {
    return false;
  }
}

/// Reduces sheets of batches, if that suits the call. Returns whether it has.
template <item_order Order, bool Updates = false, class Items, class Reducer, class... Outputs>
bool reduce_by_sheets(const host_context& context, const problem& call, const id_lines& ids, const Items& items,
                      const Reducer& reducer, const writer<Outputs...>& out) {
  constexpr bool may_take_out =
      !folds_sheet_runs<Order, Reducer> && may_fold_into_out<item_order::by_ids, Reducer, Outputs...>;
  if (call.merged.batches == 1 && !(may_take_out && Order == item_order::by_ids)) return false;
  using form = typename table_forms<Reducer>::narrow;
  const state_t<form> identity = form(reducer).identity();
  const sheet_kernels kernels = select_sheet_kernels<Order, form>(call, items, reducer, out, identity);
  if constexpr (may_take_out) {
    if (fold_sheets_into_out(context, call, ids, kernels)) return true;
  }
  if constexpr (folds_sheet_runs<Order, Reducer>) {
    return reduce_sheets_by_offsets(context.threads, call, ids, kernels);
  } else {
    constexpr auto reduce = rounds_in_float<form> ? reduce_sheets_by_ids : reduce_sheets_exactly_by_ids;
    return reduce(context, call, ids, kernels, Updates);
  }
}

/// Overwrites or adds to the rows that have items. Where it can, it does so item by item, with no state table. But not
/// for a checked or an updating output, which must see only the values that stay.
template <class Items, class Reducer, class Out>
void update_rows(const host_context& context, const problem& call, const id_lines& ids, const Items& items,
                 const Reducer& reducer, const writer<Out>& out) {
  [[maybe_unused]] const Out& rows = at<0>(out.outputs);
  if constexpr (traits_of<Reducer>::picks_last && !writer<Out>::is_checked && !is_updating<writer<Out>>) {
    const gather_call<Items, Out> typed{items, rows, {}, call.merged.width};
    if (put_sheets(context.threads, call, ids, select_sheet_copier<true>(typed))) return;
    put_rows(context, call, ids, select_copy_kernels<true>(typed));
  } else {
    if (reduce_by_sheets<item_order::by_ids, true>(context, call, ids, items, reducer, out)) return;
    using state = state_t<Reducer>;
    if constexpr (is_plain_number<state> && Out::is_addressable && std::is_same_v<state, typename Out::value_type>) {
      if (adds_in_place(context, call, ids, rounds_in_float<Reducer>)) {
        const auto sums = plus_old_rows(items, rows);
        const gather_call<plain_t<decltype(sums)>, Out> typed{sums, rows, {}, call.merged.width};
        return add_in_place(context, call, ids, select_copy_kernels<false>(typed));
      }
    }
    reduce_rows<item_order::by_ids, true>(context, call, ids, items, reducer, out);
  }
}

}  // namespace strew::detail::STREW_DETAIL_CPU
