// The body of gather, whose step also ends softmax and the backward passes.
#pragma once

#include "../core/backend.hpp"
#include "../core/checked_output.hpp"
#include "../core/outputs.hpp"
#include "../core/rows.hpp"
#include "../core/shape_checks.hpp"
#include "../items/place.hpp"

namespace strew::detail {

/// The step of a gather whose shapes have been checked: out[i] = table[group of i], or the fallback. The table is lazy,
/// and may read item i through per_item.
template <class Steps, class Table, class Groups, class Out>
void gather_into(Steps& steps, const grouping& grouped, const settings& asked, Table table, const Groups& groups,
                 const Out& out, const typename Out::value_type& fallback) {
  table.place({grouped.axis, grouped.groups, asked});
  argument_list arguments;
  arguments.add_rows(detail::footprint_of("out", out));
  detail::list_parts(table, arguments);
  const problem call = merge_axes(out.shape, grouped, asked, arguments);
  const auto rows = detail::batches_of(out, call.merged);
  if constexpr (may_overflow<typename Out::value_type, typename Table::value_type>) {
    const output_range ranges[] = {range_of<typename Out::value_type>()};
    overflow_log* const log = steps.open_overflow_logs(1);
    steps.gather(call, table, groups, checked_output<plain_t<decltype(rows)>, true>{rows, {log}}, fallback);
    steps.close_overflow_logs(log, ranges);
  } else {
    steps.gather(call, table, groups, rows, fallback);
  }
}

/// Gives each row of `out` the same row of the table. `asked` tells how to treat the table's ids.
template <class Steps, class Table, class Out>
void copy_into(Steps& steps, int axis, const Table& table, const Out& out, const settings& asked) {
  const equal_groups one_each = by_size(1);
  const grouping grouped = make_grouping(one_each.spec(), {}, out.shape, axis, out.shape.extent[axis]);
  detail::gather_into(steps, grouped, asked, table, one_each, out, {});
}

/// Likewise for a table without ids.
template <class Steps, class Table, class Out>
void copy_into(Steps& steps, int axis, const Table& table, const Out& out, const char* name = "scratch") {
  detail::copy_into(steps, axis, table, out, settings{}.writing(name));
}

template <class Policy, class Source, class Groups, class Out>
void gather_arrays(const Policy& policy, const Source& per_group, const Groups& groups, const output_list<Out>& outs,
                   const settings& asked) {
  constexpr bool converts = is_castable<typename Out::value_type, typename Source::value_type>;
  static_assert(converts, "strew: gather needs values that convert to out's type.");
  if constexpr (check_reach<Policy, Source, Groups, Out>() && converts && is_writable<Out>) {
    const Out& out = at<0>(outs.arrays);
    const grouping grouped = check_gather(groups.spec(), asked, detail::footprint_of("out", out),
                                          detail::footprint_of("per_group", per_group), detail::footprint_of(groups));
    constexpr bool narrows = may_overflow<typename Out::value_type, typename Source::value_type>;
    backend<Policy>::run(policy, for_overflow(narrows, asked), [&](auto& steps) {
      detail::gather_into(steps, grouped, asked, detail::as_items(per_group, "per_group"), groups, out, {});
    });
  }
}

}  // namespace strew::detail
