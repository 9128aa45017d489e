// The body of the scans: binds the reducer, checks the shapes, and runs one step.
#pragma once

#include "item_results.hpp"
#include "reduce.hpp"

namespace strew::detail {

template <unsigned Narrow, class Steps, class Items, class Groups, class Out, class Reducer>
void scan_steps(Steps& steps, const grouping& grouped, const settings& asked, const Items& items, const Groups& groups,
                const tuple<Out>& outs, const Reducer& reducer, scan_kind kind) {
  argument_list arguments;
  arguments.add_rows(detail::footprint_of("out", at<0>(outs)));
  detail::list_inputs(items, arguments);
  detail::with_dense_ids(steps, grouped, asked, groups, items.shape, [&](const grouping& dense, const auto& by) {
    const problem call = merge_axes(items.shape, dense, asked, arguments);
    detail::checked_step<Reducer, Narrow>(
        steps, call, detail::make_writer<Reducer>(outs, call.merged, asked, dense.items), false,
        [&](const problem& pass, const auto& writer) { steps.scan(pass, items, by, reducer, writer, kind); });
  });
}

template <class Policy, class Items, class Groups, class Out, class Reducer>
void scan_bound(const Policy& policy, Items items, const Groups& groups, const tuple<Out>& outs, const Reducer& reducer,
                const settings& given, scan_kind kind) {
  if (given.include_self || given.keep_empty)
    fail<error>({"a scan has no row for each group, so it takes neither include_self() nor keep_empty()"});
  const Out& out = at<0>(outs);
  const group_spec spec = groups.spec();
  const int axis = reduced_axis(spec, given, items.rank());
  const settings asked = detail::check_item_results(items, axis, detail::footprint_of(groups), "out", out, given);
  const int64_t count = detail::implied_group_count(policy, groups, asked, axis, items.shape.extent[axis]);
  const grouping grouped = make_grouping(spec, asked, items.shape, axis, count);

  constexpr unsigned narrow = narrow_outputs<Reducer, typename Out::value_type>(std::index_sequence<0>{});
  backend<Policy>::run(policy, for_overflow(narrow != 0, asked), [&](auto& steps) {
    detail::scan_steps<narrow>(steps, grouped, asked, items, groups, outs, reducer, kind);
  });
}

template <class Policy, class Items, class Groups, class Reducer, class Out, class... Later>
void scan_arrays(const Policy& policy, const Items& items, const Groups& groups, const output_list<Out, Later...>& outs,
                 const Reducer& reducer, const settings& asked, scan_kind kind) {
  using item = typename Items::value_type;
  using value = typename Out::value_type;
  static_assert(sizeof...(Later) == 0, "strew: a scan has one output.");
  if constexpr (sizeof...(Later) == 0 && check_reach<Policy, Items, Groups, Out>() && is_writable<Out>) {
    const auto bound = detail::bind_reducer<item, value>(reducer);
    if constexpr (check_reducer<plain_t<decltype(bound)>, item, value>())
      detail::scan_bound(policy, items, groups, outs.arrays, bound, asked, kind);
  }
}

template <class Policy, class Items, class Groups, class Out, class Reducer, class Options>
void scan_of(const Policy& policy, const Items& items, const Groups& groups, Out& out, const Reducer& reducer,
             const Options& opts, scan_kind kind) {
  if constexpr (check_policy<Policy>() && check_groups_type<Groups>()) {
    detail::scan_arrays(policy, detail::items_to_reduce<wants_weights<Reducer>>(items), detail::groups_inside(groups),
                        detail::as_outputs(out), detail::reducer_or_sum(reducer),
                        settings_for<Policy>(detail::options_of(reducer, opts)), kind);
  }
}

}  // namespace strew::detail
