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
#include "../reducers/writer.hpp"
#include "checked_write.hpp"

namespace strew::detail {

template <bool Updates = false, class Policy, class Items, class Groups, class Reducer, class... Outs, size_t... I>
void reduce_bound(const Policy& policy, Items items, const Groups& groups, const tuple<Outs...>& outs,
                  const Reducer& reducer, const settings& asked, [[maybe_unused]] std::index_sequence<I...> outputs,
                  [[maybe_unused]] bool items_are_states = false) {
  static_assert(sizeof...(Outs) < max_arguments / 2, "strew: there are too many outputs.");
  using traits = traits_of<Reducer>;
  const group_spec spec = groups.spec();
  detail::place_items(policy, items, spec, at<0>(outs).shape, asked);
  argument_list arguments;
  (arguments.add_rows(detail::footprint_of("out", at<I>(outs))), ...);
  detail::list_inputs(items, arguments);
  arguments.add(detail::footprint_of(groups));
  const problem call =
      check_reduction(spec, asked, items.shape, arguments, sizeof...(I), !traits::uses_values, traits::count_outputs);
  const int64_t n = call.grouped.items;
  (check_holds_positions<typename Outs::value_type, (traits::position_outputs >> I & 1U) != 0>(n), ...);

  const auto out = detail::make_writer<Reducer>(outs, call.merged, asked, n);
  constexpr unsigned narrow = narrow_outputs<Reducer, typename Outs::value_type...>(std::index_sequence<I...>{});
  const auto step = [&](auto& steps, const problem& task, const auto& to) {
    if constexpr (Updates) {
      steps.update(task, items, groups, reducer, to);
    } else {
      steps.reduce(task, items, groups, reducer, to);
    }
  };
  backend<Policy>::run(policy, reporting(narrow != 0, asked), [&](auto& steps) {
    if constexpr (narrow == 0) {
      step(steps, call, out);
    } else {
      // Old values and the states of a partial result bring counts of their own.
      const uint64_t most_items = asked.include_self || items_are_states ? UINT64_MAX : static_cast<uint64_t>(n);
      detail::write_checked<narrow, traits::count_outputs>(steps, call, out, most_items, step, outputs);
    }
  });
}

template <bool KeepsWeights, class Items>
auto items_to_reduce(const Items& items) {
  if constexpr (KeepsWeights) {
    return detail::keeping_weights(detail::as_items(items, "items"));
  } else {
    return detail::as_items(items, "items");
  }
}

template <bool Updates = false, class Policy, class Items, class Groups, class Reducer, class Out, class... Outs>
void reduce_arrays(const Policy& policy, const Items& items, const Groups& groups, const output_list<Out, Outs...>& out,
                   const Reducer& reducer, const settings& asked) {
  using item = typename Items::value_type;
  if constexpr (check_reach<Policy, Items, Groups, Out, Outs...>() && is_writable<Out> && (is_writable<Outs> && ...)) {
    const auto bound = detail::bind_reducer<item, typename Out::value_type, typename Outs::value_type...>(reducer);
    if constexpr (check_reducer<plain_t<decltype(bound)>, item, typename Out::value_type,
                                typename Outs::value_type...>()) {
      detail::reduce_bound<Updates>(policy, items, groups, out.arrays, bound, asked,
                                    std::index_sequence_for<Out, Outs...>{});
    }
  }
}

// The reducer may be left out even where options follow, which then stand in its place.

template <class Reducer>
const Reducer& reducer_or_sum(const Reducer& reducer) {
  return reducer;
}
inline sum<> reducer_or_sum(const options& /*opts*/) { return {}; }

template <class Reducer>
const options& options_of(const Reducer& /*reducer*/, const options& opts) {
  return opts;
}
inline const options& options_of(const options& opts, const options& /*defaults*/) { return opts; }

template <class Reducer>
const settings& settings_of(const Reducer& reducer, const options& opts) {
  return access::inside(detail::options_of(reducer, opts));
}

}  // namespace strew::detail
