// The body of softmax and of its gradient: a reduction into statistics of each group, then a gather from those.
//
//     softmax                 out[i] = exp(x[i] - largest[g]) / sum[g]
//     its gradient            grad_items[i] = out[i] * (grad_out[i] - total[g]),     total = sum of out * grad_out
//     that of log_softmax     grad_items[i] = grad_out[i] - exp(out[i]) * total[g],  total = sum of grad_out
#pragma once

#include "../core/outputs.hpp"
#include "../items/lanewise.hpp"
#include "../items/per_item.hpp"
#include "../reducers/arithmetic.hpp"
#include "../reducers/normaliser.hpp"
#include "item_results.hpp"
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

/// An item's part of its group's total.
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

// A formula has the reducer that finds each group's statistics, and makes the lazy table of results from those.

template <class T, bool IsLog>
struct softmax_formula {
  using reducer = normaliser_of<T, IsLog>;

  template <class Items, class Stats>
  static auto table(const Items& items, const Stats& stats) {
    return detail::lanewise<T>(softmax_rule<IsLog>{}, detail::per_item(items), at<0>(stats), at<1>(stats));
  }
};

template <class T, bool IsLog, class Out, class Grad>
struct softmax_gradient_formula {
  using reducer = sum_of<T>;

  const Out& out;
  const Grad& grad_out;

  template <class Items, class Stats>
  auto table(const Items& /*parts*/, const Stats& stats) const {
    return detail::lanewise<T>(softmax_gradient_rule<IsLog>{}, detail::per_item(out), detail::per_item(grad_out),
                               at<0>(stats));
  }
};

/// The steps: reduces the items to statistics, and gathers the formula's table of those into `out`.
template <class Steps, class Items, class Groups, class Formula, class Out>
void softmax_steps(Steps& steps, const grouping& grouped, const settings& asked, const Items& items,
                   const Groups& groups, const Formula& formula, const Out& out, typename Out::value_type fallback) {
  const int64_t rows = steps.rows_in_flight(grouped, asked, groups, columns_of(items.shape, grouped));
  const stats_tables<typename Formula::reducer> stats(steps, grouped, items, rows);
  stats.reduce_and_gather(steps, asked, items, groups, {}, formula.table(items, stats.tables()), out, fallback);
}

/// Likewise, but ids that are few among many are first replaced by their ranks.
template <class Steps, class Items, class Groups, class Formula, class Out>
void ranked_softmax_steps(Steps& steps, const grouping& grouped, const settings& asked, const Items& items,
                          const Groups& groups, const Formula& formula, const Out& out,
                          typename Out::value_type fallback) {
  if constexpr (may_have_ids<Groups>) {
    const int64_t columns = columns_of(items.shape, grouped);
    if (is_per_item(grouped.kind) &&
        has_too_many_rows(steps.rows_in_flight(grouped, asked, groups, columns), grouped, items.shape)) {
      const auto ranks = steps.distinct({grouped, {}, asked}, groups);
      return detail::softmax_steps(steps, ranks.grouped, asked, items, ranks.groups, formula, out, fallback);
    }
  }
  detail::softmax_steps(steps, grouped, asked, items, groups, formula, out, fallback);
}

/// `name` is what messages call `out`. Items that are dropped or in no group get the fallback.
template <class Policy, class Items, class Groups, class Formula, class Out>
void run_softmax(const Policy& policy, Items items, const Groups& groups, const Formula& formula, const char* name,
                 const Out& out, typename Out::value_type fallback, const settings& given) {
  const group_spec spec = groups.spec();
  const int axis = reduced_axis(spec, given, items.rank());
  const settings asked = detail::check_item_results(items, axis, detail::footprint_of(groups), name, out, given);
  const int64_t count = detail::implied_group_count(policy, groups, asked, axis, items.shape.extent[axis]);
  const grouping grouped = make_grouping(spec, asked, items.shape, axis, count);
  backend<Policy>::run(policy, asked, [&](auto& steps) {
    detail::ranked_softmax_steps(steps, grouped, asked, items, groups, formula, out, fallback);
  });
}

template <bool IsLog, class Policy, class Items, class Groups, class Out>
void softmax_of(const Policy& policy, const Items& items, const Groups& groups, const output_list<Out>& outs,
                const settings& asked) {
  using value = typename Out::value_type;
  if constexpr (check_reach<Policy, Items, Groups, Out>() && is_writable<Out> &&
                check_real_numbers<typename Items::value_type, value>()) {
    using type = floating_accumulator_t<void, typename Items::value_type, value>;
    detail::run_softmax(policy, items, groups, softmax_formula<type, IsLog>{}, "out", at<0>(outs.arrays),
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
    detail::run_softmax(policy, detail::lanewise<type>(softmax_total_rule<IsLog>{}, out, grad_out), groups,
                        softmax_gradient_formula<type, IsLog, Out, Grad>{out, grad_out}, "grad_items",
                        at<0>(results.arrays), cast<value>(0), asked);
  }
}

}  // namespace strew::detail
