// The body of index_update: a reduction that costs nothing for the rows that have no items.
#pragma once

#include "../reducers/updating_output.hpp"
#include "reduce.hpp"

namespace strew::detail {

/// The rule of index_put.
struct replace {};

template <class Reducer>
inline constexpr bool is_default_sum =
    std::is_same_v<Reducer, sum<>> || std::is_same_v<Reducer, order_free_sum<false, void>>;

/// Whether the reducer can apply the rule itself, with the old value as one more item or by overwriting it. Kernels may
/// then write a row item by item, or by atomics.
template <class Rule, class Reducer>
inline constexpr bool reducer_applies = std::is_same_v<Rule, replace> ||
                                        (std::is_same_v<Rule, std::plus<>> && is_default_sum<Reducer>);

template <class Policy, class Items, class Index, class Out, class Rule, class Reducer>
void update_by_rule(const Policy& policy, Items items, const Index& index, const Out& out, const Rule& rule,
                    const Reducer& reducer, const settings& asked) {
  using traits = traits_of<Reducer>;
  static_assert(traits::uses_values && traits::position_outputs == 0 && !is_tuple<result_t<Reducer>>,
                "strew: index_update needs a reducer that makes one result of the values, such as sum, mean or max.");
  const group_spec spec = index.spec();
  detail::place_items(policy, items, spec, out.shape, asked);
  const problem call =
      detail::check_reduce<Reducer>(items, spec, detail::footprint_of(index), detail::tuple_of(out), asked);
  const auto rows = detail::make_updating_writer<result_t<Reducer>>(out, rule, call.merged, call.grouped.items);
  backend<Policy>::run(policy, asked, [&](auto& steps) { steps.update(call, items, index, reducer, rows); });
}

template <class Policy, class Src, class Index, class Out, class Rule, class Reducer>
void update(const Policy& policy, const Src& src, const Index& given, Out& out, [[maybe_unused]] const Rule& rule,
            const Reducer& reducer, const options& opts) {
  if constexpr (check_policy<Policy>()) {
    settings asked = settings_for<Policy>(opts);
    asked.include_self = reducer_applies<Rule, Reducer> && !std::is_same_v<Rule, replace>;
    asked.keep_empty = true;
    const auto items = detail::items_to_reduce<wants_weights<Reducer>>(detail::as_items(src, "src"));
    const auto index = detail::make_groups<group_kind::index>(given);
    if constexpr (reducer_applies<Rule, Reducer>) {
      detail::reduce_arrays<true>(policy, items, index, detail::as_outputs(out), reducer, asked);
    } else {
      const auto rows = detail::as_array(out);
      using item = typename decltype(items)::value_type;
      detail::check_writable(output_list<plain_t<decltype(rows)>>{});
      const auto bound = detail::bind_reducer<item, typename decltype(rows)::value_type>(reducer);
      if constexpr (check_reach<Policy, plain_t<decltype(items)>, plain_t<decltype(index)>,
                                plain_t<decltype(rows)>>() &&
                    check_members<plain_t<decltype(bound)>, item>()) {
        detail::update_by_rule(policy, items, index, rows, rule, bound, asked);
      }
    }
  }
}

}  // namespace strew::detail
