// The body of reduce: binds the reducer, checks the shapes, and runs one step.
#pragma once

#include "../core/backend.hpp"
#include "../core/outputs.hpp"
#include "../core/rows.hpp"
#include "../core/shape_checks.hpp"
#include "../items/place.hpp"
#include "../items/weighted.hpp"
#include "../reducers/arithmetic.hpp"
#include "../reducers/conformance.hpp"
#include "../reducers/order_free.hpp"
#include "../reducers/writer.hpp"
#include "checked_write.hpp"

namespace strew::detail {

/// Checks placed items and outputs against the groups, of which `ids` is the memory. It depends on neither the policy
/// nor the type of the groups, so calls that differ only in those share it.
template <class Reducer, class Items, size_t... I, class... Outs>
problem check_reduce(const Items& items, const group_spec& spec, const footprint& ids,
                     const tuple_leaves<std::index_sequence<I...>, Outs...>& outs, const settings& asked) {
  static_assert(sizeof...(Outs) < max_arguments / 2, "strew: there are too many outputs.");
  using traits = traits_of<Reducer>;
  argument_list arguments;
  (arguments.add_rows(detail::footprint_of("out", at<I>(outs))), ...);
  detail::list_inputs(items, arguments);
  arguments.add(ids);
  const problem call =
      check_reduction(spec, asked, items.shape, arguments, sizeof...(I), !traits::uses_values, traits::count_outputs);
  const int64_t n = call.grouped.items;
  if constexpr (traits::most_items < INT64_MAX) {
    if (n > traits::most_items)
      fail<shape_error>({"there are ", n, " items, but the reducer takes at most ", traits::most_items});
  }
  (check_holds_positions<typename Outs::value_type, (traits::position_outputs >> I & 1U) != 0>(n), ...);
  return call;
}

template <bool Updates, unsigned Narrow, class Steps, class Items, class Groups, class Reducer, class Writer>
void reduce_steps(Steps& steps, const problem& call, Items& items, const Groups& groups, const Reducer& reducer,
                  const Writer& out, bool items_are_states) {
  std::conditional_t<Narrow == 0, Items, const Items>& given = items;  // A step may change them, unless it runs twice.
  detail::checked_step<Reducer, Narrow>(steps, call, out, items_are_states, [&](const problem& pass, const auto& to) {
    if constexpr (Updates) {
      steps.update(pass, given, groups, reducer, to);
    } else {
      steps.reduce(pass, given, groups, reducer, to);
    }
  });
}

/// Reduces with a reducer that has been bound to the types of the items and outputs. `Updates` picks the step `update`.
template <bool Updates = false, class Policy, class Items, class Groups, class Reducer, class... Outs>
void reduce_bound(const Policy& policy, Items items, const Groups& groups, const tuple<Outs...>& outs,
                  const Reducer& reducer, const settings& asked, bool items_are_states = false) {
  const group_spec spec = groups.spec();
  detail::place_items(policy, items, spec, at<0>(outs).shape, asked);
  const problem call = detail::check_reduce<Reducer>(items, spec, detail::footprint_of(groups), outs, asked);
  const auto out = detail::make_writer<Reducer>(outs, call.merged, asked, call.grouped.items);

  constexpr unsigned narrow = narrow_outputs<Reducer, typename Outs::value_type...>(std::index_sequence_for<Outs...>{});
  backend<Policy>::run(policy, for_overflow(narrow != 0, asked), [&](auto& steps) {
    detail::reduce_steps<Updates, narrow>(steps, call, items, groups, reducer, out, items_are_states);
  });
}

/// The items of a call. With `KeepsWeights`, weighted ones reach the reducer as a value and a weight.
template <bool KeepsWeights, class Items>
decltype(auto) items_to_reduce(const Items& items) {
  if constexpr (KeepsWeights) {
    return detail::keeping_weights(detail::as_items(items, "items"));
  } else if constexpr (std::is_base_of_v<described_items, borrowed_t<Items>>) {
    return detail::borrowed(items);
  } else {
    return detail::as_items(items, "items");
  }
}

/// Checks the types of a call, binds its reducer, and reduces.
template <bool Updates = false, class Policy, class Items, class Groups, class Reducer, class Out, class... Outs>
void reduce_arrays(const Policy& policy, const Items& items, const Groups& groups, const output_list<Out, Outs...>& out,
                   const Reducer& reducer, const settings& asked) {
  using item = typename Items::value_type;
  if constexpr (check_reach<Policy, Items, Groups, Out, Outs...>() && is_writable<Out> && (is_writable<Outs> && ...)) {
    const auto bound = detail::bind_reducer<item, typename Out::value_type, typename Outs::value_type...>(reducer);
    if constexpr (check_reducer<plain_t<decltype(bound)>, item, typename Out::value_type,
                                typename Outs::value_type...>()) {
      detail::reduce_bound<Updates>(policy, items, groups, out.arrays, bound, asked);
    }
  }
}

// The reducer may be left out even where options follow, which then stand in its place.

template <class Reducer, std::enable_if_t<!is_options<Reducer>, int> = 0>
const Reducer& reducer_or_sum(const Reducer& reducer) {
  return reducer;
}
template <class Options, std::enable_if_t<is_options<Options>, int> = 0>
sum<> reducer_or_sum(const Options& opts) {
  [[maybe_unused]] const options& plain = opts;  // Refuses order_free()
  return {};
}

template <class Reducer>
const options& options_of(const Reducer& /*reducer*/, const options& opts) {
  return opts;
}
inline const options& options_of(const options& opts, const options& /*defaults*/) { return opts; }

// A verb that serves order_free() uses the next two instead, which move it from the options into the reducer.

template <class Reducer, class Options>
decltype(auto) chosen_reducer(const Reducer& reducer, const Options& /*opts*/) {
  if constexpr (is_order_free<Reducer>) {
    return detail::without_order(sum<>{});
  } else if constexpr (is_order_free<Options> && !is_options<Reducer>) {
    return detail::without_order(reducer);
  } else {
    return detail::reducer_or_sum(reducer);
  }
}

template <class Reducer, class Options>
options other_options([[maybe_unused]] const Reducer& reducer, const Options& opts) {
  if constexpr (is_options<Reducer>) {
    [[maybe_unused]] const no_more_options& none = opts;  // Refuses a second set
    return detail::other_options(sum<>{}, reducer);
  } else if constexpr (is_order_free<Options>) {
    return access::inside(opts);
  } else {
    return opts;
  }
}

}  // namespace strew::detail
