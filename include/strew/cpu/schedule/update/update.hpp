// Adds items to some rows of out, at a cost that does not depend on how many others it has.
//
// Where ids seldom repeat, none very often, and out's type is the accumulator, items are added in place. Else it is the
// unsorted pass. If out has far more rows than there are items, that runs on the ranks of the ids, and each result is
// redirected to the row that its rank stands for.
#pragma once

#include "../../../items/lanewise.hpp"
#include "../../ids/distinct.hpp"
#include "../../kernels/select_reduction.hpp"
#include "../batches.hpp"
#include "../unsorted/unsorted_pass.hpp"
#include "../weight_sets.hpp"
#include "adapters.hpp"
#include "winner_pass.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

STREW_DETAIL_NOINLINE inline void run_update(const context& policy, const problem& call, const id_table& ids,
                                             const kernel_set& kernels) {
  const id_table sized = with_group_sizes(policy, call, ids, kernels);
  if (call.grouped.groups / tuning::most_rows_per_item <= call.grouped.items || call.merged.is_empty() ||
      (kernels.states_are_results && !job{call.merged, sized, kernels}.cuts_long_groups()))
    return run_batches<unsorted_pass>(policy, call, sized, kernels);
  scratch_pile memory(policy);
  const auto found = rank_ids(policy, ids, call.asked, memory);
  const redirection keyed(kernels, found.ids, call.merged.address(call.grouped.packed_lines(found.room)));
  run_batches<unsorted_pass>(policy, {found.grouped, call.merged, call.asked},
                             packed_table(found.grouped, group_kind::index, found.groups, call.grouped.items),
                             keyed.kernels());
}

/// By the shapes and a fixed sample of the ids, since it decides the order of additions.
inline bool adds_in_place(const problem& call, const id_table& ids) {
  const grouping& grouped = call.grouped;
  if (call.merged.full_width == 1 || call.merged.is_empty() ||
      grouped.items / tuning::items_to_repeat >= grouped.groups)
    return false;
  constexpr int64_t samples = tuning::update_samples;
  if (grouped.items < tuning::hub_share * samples) return true;
  uint8_t counts[8 * samples] = {};
  for (int64_t k = 0; k < samples; ++k) {
    const int64_t id = ids.line(k % grouped.lines())[static_cast<int64_t>(scramble(k)) % grouped.items];
    if (in_range(id, grouped.groups) && ++counts[scramble(id) * std::size(counts) >> 32] > samples / tuning::hub_share)
      return false;
  }
  return true;
}

/// A table that holds each item, plus the row of out that looks it up.
template <class Items, class T>
auto plus_old_rows(const Items& items, const strided_batches<T*>& out) {
  using function = elementwise<lanewise_function<T, sum_rule>, T, T, argument_t<typename Items::value_type>>;
  const strided_batches<const T*> old{{}, out.first, out.strides};
  return detail::make_transformed_rows(function{}, per_item_rows<strided_batches<const T*>>::with_children(old), items);
}

template <class Items, class Reducer, class Out>
void add_rows(const context& policy, const problem& call, const id_table& ids, const Items& items,
              const Reducer& reducer, const writer<Out>& out) {
  if constexpr (is_float_sum<Reducer>) {
    if (adds_in_double(call)) return add_rows(policy, call, ids, items, in_double<Reducer>{}, out);
  }
  using state = state_t<Reducer>;
  constexpr bool is_plain = std::is_arithmetic_v<state> && !std::is_same_v<state, bool>;
  if constexpr (is_plain && !is_in_double<Reducer> && Out::is_addressable &&
                std::is_same_v<state, typename Out::value_type>) {
    if (adds_in_place(call, ids) && (!rounds_in_float<Reducer> || has_only_short_groups(policy, ids))) {
      const Out& rows = at<0>(out.outputs);
      return with_move_kernels<false>(call, plus_old_rows(items, rows), rows, [&](const kernel_set& kernels) {
        run_batches<in_place_pass>(policy, call, ids, kernels);
      });
    }
  }
  const typed_call<Items, Reducer, writer<Out>> typed{items, reducer, out, call.grouped.items, call.merged.width};
  const kernel_chooser<item_order::by_ids, Items, Reducer, Out> chosen(typed, call.merged, false);
  if constexpr (is_plain) {
    if (call.merged.full_width == 1 && call.grouped.items >= call.grouped.groups) {
      const uncounted_sums<state> sums(chosen.kernels());
      return run_unsorted(policy, call, ids, sums.kernels());
    }
  }
  if constexpr (Items::has_weights) {
    const planes fused(call, chosen.kernels());
    run_update(policy, fused.call(), ids, fused.kernels());
  } else {
    run_update(policy, call, ids, chosen.kernels());
  }
}

template <class Items, class Reducer, class Out>
void update_rows(const context& policy, const problem& call, const id_table& ids, const Items& items,
                 const Reducer& reducer, const writer<Out>& out) {
  if constexpr (traits_of<Reducer>::picks_last) {
    put_rows(policy, call, ids, items, at<0>(out.outputs));
  } else {
    add_rows(policy, call, ids, items, reducer, out);
  }
}

}  // namespace strew::detail::STREW_DETAIL_CPU
