// The body of softmax and of its gradient: a reduction into a table of the groups, then a gather from it.
#pragma once

#include "../core/outputs.hpp"
#include "../items/lanewise.hpp"
#include "../items/per_item.hpp"
#include "../reducers/arithmetic.hpp"
#include "../reducers/normaliser.hpp"
#include "group_count.hpp"
#include "stats_tables.hpp"

namespace strew::detail {

/// Whether a result is that of a masked item, whose grad_out never counts.
template <bool IsLog, class V>
STREW_DETAIL_INLINE auto has_no_share(const V& out) {
  if constexpr (IsLog) {
    return detail::is_masked(out);
  } else {
    return out == cast<V>(0);
  }
}

/// What an item adds to its group's total, which the gradient of each item needs.
template <bool IsLog>
struct softmax_total_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& out, const V& grad_out) const {
    const V counted = choose(detail::has_no_share<IsLog>(out), cast<V>(0), grad_out);
    return IsLog ? counted : multiply(out, counted);
  }
};

template <bool IsLog>
struct softmax_gradient_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& out, const V& grad_out, const V& total) const {
    const V gradient = IsLog ? subtract(grad_out, multiply(detail::exponential(out), total))
                             : multiply(out, subtract(grad_out, total));
    return choose(detail::has_no_share<IsLog>(out), cast<V>(0), gradient);
  }
};

/// For a call that has no array with a row for each group. A GPU would have to wait to tell, so there any id will do.
template <class Policy, class Groups>
int64_t implied_group_count(const Policy& policy, const Groups& groups, settings asked, int axis, int64_t items) {
  const group_spec spec = groups.spec();
  asked.dim = axis;  // A negative one counts from the end of the items' axes, not of the groups'.
  if (spec.count) return *spec.count;
  if constexpr (has_ids<Groups>) {
    return backend<Policy>::reaches_device ? size_limit : least(detail::largest_id(policy, groups), size_limit - 1) + 1;
  } else {
    return spec.kind == group_kind::size ? divide_up(items, greatest<int64_t>(spec.size, 1))
                                         : standalone_grouping(spec, asked).groups;
  }
}

template <class Groups>
using fixed_kind_t = decltype(Groups::kind);

/// Only a plan does not tell by its type whether it was made of ids.
template <class Groups>
inline constexpr bool is_planned = !detected<fixed_kind_t, Groups>;

/// Whether a table of so many rows would take more scratch than ranking the ids, to find those that have items.
inline bool has_too_many_rows(int64_t rows, const grouping& grouped, const geometry& items) {
  if (grouped.items == 0 || items.size() == 0) return rows > 0;
  const int64_t columns = items.size() / grouped.items / grouped.lines();
  return rows > grouped.items && capped_product(rows - grouped.items, columns) > grouped.items;
}

/// Reduces the items, and gathers make_table(items, results...) into `out`.
template <class Policy, class Items, class Groups, class Reducer, class MakeTable, class Out>
void normalise(const Policy& policy, Items items, const Groups& groups, const Reducer& reducer,
               const MakeTable& make_table, const char* name, const Out& out, typename Out::value_type fallback,
               settings asked) {
  asked.include_self = asked.keep_empty = false;
  const group_spec spec = groups.spec();
  const int axis = reduced_axis(spec, asked, items.rank());
  detail::place_like(out.shape, items, axis, asked);
  argument_list arguments;
  arguments.add_rows(detail::footprint_of(name, out));
  detail::list_inputs(items, arguments);
  arguments.add(detail::footprint_of(groups));
  check_same_extents(name, out.shape, "the items", items.shape);
  asked.out_name = name;
  asked.overwrites_input = check_overlap_in_step(arguments, 1);

  const int64_t count = detail::implied_group_count(policy, groups, asked, axis, items.shape.extent[axis]);
  const grouping grouped = make_grouping(spec, asked, items.shape, axis, count);
  const int64_t columns = columns_of(items.shape, axis);
  backend<Policy>::run(policy, asked, [&](auto& steps) {
    const auto normalise_in = [&](const grouping& lined_up, const auto& given) {
      const summary<Reducer> results(steps, lined_up, items, steps.rows_in_flight(lined_up, asked, given, columns));
      const auto table =
          detail::unpack(results.tables(), [&](const auto&... each) { return make_table(items, each...); });
      results.reduce_and_gather(steps, asked, items, given, reducer, table, out, fallback);
    };
    if constexpr (has_ids<Groups> || is_planned<Groups>) {
      if (is_per_item(grouped.kind) &&
          has_too_many_rows(steps.rows_in_flight(grouped, asked, groups, columns), grouped, items.shape)) {
        const auto found = steps.distinct({grouped, {}, asked}, groups);
        return normalise_in(found.grouped, found.groups);
      }
    }
    normalise_in(grouped, groups);
  });
}

template <bool IsLog, class Policy, class Items, class Groups, class Out>
void softmax_of(const Policy& policy, const Items& items, const Groups& groups, const output_list<Out>& outs,
                const settings& asked) {
  using value = typename Out::value_type;
  if constexpr (check_reach<Policy, Items, Groups, Out>() && is_writable<Out> &&
                check_real_numbers<typename Items::value_type, value>()) {
    using type = floating_accumulator_t<void, typename Items::value_type, value>;
    const auto make_table = [](const auto& placed, const auto& largest, const auto& normaliser) {
      return detail::lanewise<type>(softmax_rule<IsLog>{}, detail::per_item(placed), largest, normaliser);
    };
    detail::normalise(policy, items, groups, normaliser_of<type, IsLog>{}, make_table, "out", at<0>(outs.arrays),
                      cast<value>(IsLog ? lowest<type> : 0), asked);
  }
}

template <bool IsLog, class Policy, class Out, class Groups, class Grad, class Result>
void softmax_gradient(const Policy& policy, const Out& out, const Groups& groups, const Grad& grad_out,
                      const output_list<Result>& results, const settings& asked) {
  using value = typename Result::value_type;
  if constexpr (check_reach<Policy, Out, Groups, Grad, Result>() && is_writable<Result> &&
                check_real_numbers<typename Out::value_type, typename Grad::value_type, value>()) {
    using type = floating_accumulator_t<void, wider_t<typename Out::value_type, typename Grad::value_type>, value>;
    check_same_extents("grad_out", grad_out.shape, "out", out.shape);
    const auto make_table = [&](const auto& /*terms*/, const auto& total) {
      return detail::lanewise<type>(softmax_gradient_rule<IsLog>{}, detail::per_item(out), detail::per_item(grad_out),
                                    total);
    };
    detail::normalise(policy, detail::lanewise<type>(softmax_total_rule<IsLog>{}, out, grad_out), groups,
                      sum_of<type>{}, make_table, "grad_items", at<0>(results.arrays), cast<value>(0), asked);
  }
}

}  // namespace strew::detail
