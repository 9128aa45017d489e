// The bodies of quantile, top_k and argsort. Each checks its shapes, and runs the step `order` with a rule.
#pragma once

#include "../core/checked_output.hpp"
#include "../core/outputs.hpp"
#include "item_results.hpp"
#include "order_rules.hpp"

namespace strew::detail {

/// Throws unless q is in [0, 1].
void check_quantile(double q);

/// Throws under include_self(), since an old value has no rank.
void refuse_old_values(const char* verb, const settings& asked);

/// Throws unless `slotted` has the shape of the items, but for the groups along `axis` and then an axis of any extent.
void check_slots(const char* name, const geometry& slotted, const geometry& items, int axis);

/// `shape` without the axis that follows `axis`.
geometry without_slots(geometry shape, int axis);

template <class... T>
constexpr bool check_ordered() {
  static_assert((is_real<T> && ...),
                "strew: quantile, median, top_k and argsort need real numbers, which have an order.");
  return (is_real<T> && ...);
}

template <class T>
constexpr bool check_position_type() {
  static_assert(is_integer<T>, "strew: positions must be of an integer type.");
  return is_integer<T>;
}

/// Calls step(checked), where checked(rows) is an output for the step to write. If an Out `Narrows` the items, its
/// stores log overflows. Where old values must survive those, a trial that stores nothing comes first.
template <bool Narrows, class Out, class Steps, class Step>
void with_overflow_check([[maybe_unused]] Steps& steps, [[maybe_unused]] const settings& asked, const Step& step) {
  if constexpr (Narrows) {
    const auto under = [](store_check check) {
      return [check](const auto& rows, auto may_overflow) {
        return checked_output<plain_t<decltype(rows)>, may_overflow>{rows, check};
      };
    };
    const output_range ranges[] = {range_of<Out>()};
    overflow_log* const log = steps.open_overflow_logs(1);
    step(under({log, asked.keep_empty}));
    steps.close_overflow_logs(log, ranges);
    if (asked.keep_empty) step(under({}));
  } else {
    step([](const auto& rows, bool /*may_overflow*/) { return rows; });
  }
}

template <class Policy, class Items, class Groups, class Out>
void quantile_of(const Policy& policy, Items items, const Groups& groups, const output_list<Out>& outs, double q,
                 const settings& asked) {
  using value = typename Out::value_type;
  if constexpr (check_reach<Policy, Items, Groups, Out>() && is_writable<Out> &&
                check_ordered<typename Items::value_type, value>()) {
    check_quantile(q);
    refuse_old_values("a quantile", asked);
    const Out& out = at<0>(outs.arrays);
    const group_spec spec = groups.spec();
    detail::place_items(policy, items, spec, out.shape, asked);
    argument_list arguments;
    arguments.add_rows(detail::footprint_of("out", out));
    detail::list_inputs(items, arguments);
    arguments.add(detail::footprint_of(groups));
    const problem call = check_reduction(spec, asked, items.shape, arguments, 1, false);

    constexpr bool narrows = may_overflow<value, typename Items::value_type>;
    backend<Policy>::run(policy, for_overflow(narrows, asked), [&](auto& steps) {
      detail::with_overflow_check<narrows, value>(steps, asked, [&](const auto& checked) {
        const auto rows = checked(detail::batches_of(out, call.merged), std::true_type{});
        steps.order(call, items, groups, quantile_rule<plain_t<decltype(rows)>>{rows, q, asked.keep_empty});
      });
    });
  }
}

/// The kernel form of an output whose slots follow the reduced axis. `wrap` is as `checked` above.
template <class Array, class Wrap, class MayOverflow>
auto slotted(const Array& array, const layout& merged, const Wrap& wrap, MayOverflow may_overflow) {
  const geometry shape = array.shape.is_empty() ? geometry{} : without_slots(array.shape, merged.axis);
  const auto rows = wrap(detail::batches_of(array.first, shape, merged), may_overflow);
  return slotted_output<plain_t<decltype(rows)>>{rows, array.shape.stride[merged.axis + 1]};
}

template <class Policy, class Items, class Groups, class Values, class Positions>
void top_k_of(const Policy& policy, Items items, const Groups& groups, const output_list<Values, Positions>& outs,
              const settings& asked) {
  using value = typename Values::value_type;
  if constexpr (check_reach<Policy, Items, Groups, Values, Positions>() && is_writable<Values> &&
                is_writable<Positions> && check_ordered<typename Items::value_type, value>() &&
                check_position_type<typename Positions::value_type>()) {
    refuse_old_values("top_k", asked);
    const Values& values = at<0>(outs.arrays);
    const Positions& positions = at<1>(outs.arrays);
    const group_spec spec = groups.spec();
    const int axis = reduced_axis(spec, asked, items.rank());
    detail::place_items(policy, items, spec, values.shape, asked);
    check_slots("values", values.shape, items.shape, axis);
    check_same_extents("positions", positions.shape, "values", values.shape);
    const grouping grouped = make_grouping(spec, asked, items.shape, axis, values.shape.extent[axis]);
    check_holds_positions<typename Positions::value_type, true>(grouped.items);

    argument_list arguments;
    arguments.add(detail::footprint_of("values", values));
    arguments.add(detail::footprint_of("positions", positions));
    const geometry shapes[] = {without_slots(values.shape, axis), without_slots(positions.shape, axis)};
    for (const geometry& shape : shapes) arguments.add_columns(shape);
    detail::list_inputs(items, arguments);
    arguments.add(detail::footprint_of(groups));
    check_overlap(arguments.all, 2, arguments.size);
    const problem call = merge_axes(items.shape, grouped, asked, arguments);

    constexpr bool narrows = may_overflow<value, typename Items::value_type>;
    backend<Policy>::run(policy, for_overflow(narrows, asked), [&](auto& steps) {
      detail::with_overflow_check<narrows, value>(steps, asked, [&](const auto& checked) {
        const auto largest = detail::slotted(values, call.merged, checked, std::true_type{});
        const auto places = detail::slotted(positions, call.merged, checked, std::false_type{});
        steps.order(call, items, groups,
                    top_k_rule<decltype(largest.out), decltype(places.out)>{
                        largest, places, values.shape.extent[axis + 1], grouped.items, asked.keep_empty});
      });
    });
  }
}

template <class Policy, class Items, class Groups, class... Outs>
void top_k_of(const Policy& /*policy*/, Items /*items*/, const Groups& /*groups*/, const output_list<Outs...>& /*outs*/,
              const settings& /*asked*/) {
  static_assert(sizeof...(Outs) == 2, "strew: top_k writes strew::outputs(values, positions).");
}

template <class Steps, class Items, class Groups, class Positions>
void argsort_steps(Steps& steps, const grouping& grouped, const settings& asked, const argument_list& arguments,
                   const Items& items, const Groups& groups, const Positions& positions) {
  detail::with_dense_ids(steps, grouped, asked, groups, items.shape, [&](const grouping& dense, const auto& by) {
    const problem call = merge_axes(items.shape, dense, asked, arguments);
    const auto rows = detail::batches_of(positions, call.merged);
    steps.order(call, items, by, argsort_rule<plain_t<decltype(rows)>>{rows});
  });
}

template <class Policy, class Items, class Groups, class Positions>
void argsort_of(const Policy& policy, Items items, const Groups& groups, const output_list<Positions>& outs,
                const settings& asked) {
  using position = typename Positions::value_type;
  if constexpr (check_reach<Policy, Items, Groups, Positions>() && is_writable<Positions> &&
                check_ordered<typename Items::value_type>() && check_position_type<position>()) {
    const Positions& positions = at<0>(outs.arrays);
    const group_spec spec = groups.spec();
    const int axis = reduced_axis(spec, asked, items.rank());
    detail::place_like(positions.shape, items, axis, asked);
    check_same_extents("positions", positions.shape, "the items", items.shape);
    const int64_t n = items.shape.extent[axis];
    if (n - 1 > to_int64(highest<position>)) check_holds_positions<position, true>(n);  // It never writes n itself.

    argument_list arguments;
    arguments.add_rows(detail::footprint_of("positions", positions));
    detail::list_inputs(items, arguments);
    arguments.add(detail::footprint_of(groups));
    check_overlap(arguments.all, 1, arguments.size);
    const grouping grouped =
        make_grouping(spec, asked, items.shape, axis, detail::implied_group_count(policy, groups, asked, axis, n));

    backend<Policy>::run(policy, asked, [&](auto& steps) {
      detail::argsort_steps(steps, grouped, asked, arguments, items, groups, positions);
    });
  }
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "order.inl"
#endif
