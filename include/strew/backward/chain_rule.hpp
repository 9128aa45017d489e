// What all backward passes of a reduction share:
//
//     stats = reduce(items, groups, the statistics that the gradient rules need)
//     gradient of item i = table(grad_out, stats, item i)[group of i]
//
// The table is lazy: for a sum it is grad_out itself, and for a mean grad_out / count. reduce_backward gathers from it.
// For tracked arrays, it is expanded to lazy items, which pass through the expression.
#pragma once

#include "../core/put_problem.hpp"
#include "../derivatives/filtered.hpp"
#include "../derivatives/grad_targets.hpp"
#include "../derivatives/make_grad_rules.hpp"
#include "../derivatives/rounding_alike.hpp"
#include "../reducers/conformance.hpp"
#include "../verbs/gather.hpp"
#include "arguments.hpp"
#include "bound_rules.hpp"

namespace strew::detail {

/// Throws the error for a call under include_self() that needs out's old values, and was not given them.
[[noreturn]] inline void report_missing_old() {
  fail<error>({"under include_self(), this gradient needs out's old values: pass strew::with_old(out, old) for out"});
}

template <class Items, class Results, class Grads, class Rules, class Indices = std::make_index_sequence<Rules::size>>
class chain_rule;

/// The inputs of a backward call, once checked, and the steps that lead from them to the gradient of each item.
template <class Items, class Results, class Grads, class... Rules, size_t... K>
class chain_rule<Items, Results, Grads, tuple<Rules...>, std::index_sequence<K...>> {
  using bound = bound_rules<Results, Grads, tuple<Rules...>>;
  using places = typename bound::places;
  template <size_t J>
  using rule = typename bound::template rule<J>;

 public:
  using items_type = Items;
  static constexpr bool divides_by_weights = (Rules::divides_by_weights || ...);
  static constexpr size_t old_gradients = places::old_gradients;
  static constexpr bool may_split_ties = (Rules::may_split_ties || ...);
  static constexpr bool reads_values = (stats_read_values<Rules>() || ...);
  static constexpr bool saves_positions = sizeof...(Rules) == 1 && (Rules::saves_positions && ...);
  static constexpr bool check_lists() { return places::check_lists(); }

  /// Checks the shapes. The items have been placed.
  chain_rule(const Items& items, const group_spec& spec, const Results& results, const Grads& grads,
             const tuple<Rules...>& rules, const settings& asked)
      : items_(items), rules_(results, grads, rules), asked_(asked) {
    const footprint grad_out = detail::footprint_of("grad_out", at<0>(grads).first, at<0>(grads).shape);
    grouped_ = grouping_of_arguments(spec, asked, item_footprint(), grad_out);
    rules_.for_each_table([&](const footprint& table) { check_per_group(table); });
    if (asked.include_self && ((Rules::stats_need_old && !bound::template has_old<K>) || ...)) report_missing_old();
  }

  const Items& items() const { return items_; }
  const grouping& grouped() const { return grouped_; }
  const settings& asked() const { return asked_; }

  /// The settings of the steps after reduce_stats, which has checked the ids if there are any statistics.
  settings later_steps() const {
    settings later = asked_;
    later.include_self = later.keep_empty = false;
    later.unchecked = later.unchecked || places::has_stats;
    return later;
  }

  /// Throws unless an array has the items' shape, with a row for each group.
  void check_per_group(const footprint& table) const {
    check_row_for_each_group(table, item_footprint(), items_.shape, grouped_);
  }

  /// Throws if the gradient of out's old values depends on them, and the call does not have them.
  void check_old_gradients() const {
    if (bound::olds == 0 && asked_.include_self && (Rules::needs_value || ...)) report_missing_old();
  }

  /// Lists all that the call reads, after at most so many `Outputs`. `ids` is the memory of the groups.
  template <size_t Outputs>
  void list_inputs(const footprint& ids, argument_list& inputs) const {
    static_assert(Items::arrays + Grads::size + bound::outs + bound::olds + Outputs + 1 <= max_arguments,
                  "strew: this call is made of too many arrays.");
    items_.list_inputs(inputs);
    inputs.add(ids);
    rules_.for_each_table([&](const footprint& table) { inputs.add(table); });
  }

  /// The same rule over a copy of the items in scratch.
  template <class Steps>
  auto over_copy(Steps& steps) const {
    using type = compute_t<typename Items::value_type>;
    array<type*> copy{steps.template take<type>(items_.shape.size()), items_.shape};
    copy.shape.make_row_major();
    settings copying = later_steps().writing("scratch");
    copying.unchecked = asked_.unchecked;
    detail::copy_into(steps, grouped_.axis, detail::per_item(items_), copy, copying);
    const auto kept = detail::filtered(detail::as_items(copy, "scratch"), items_);
    return chain_rule<plain_t<decltype(kept)>, Results, Grads, tuple<Rules...>>(kept, *this);
  }

  /// The reducer of the statistics.
  auto stats_reducer() const { return rules_.stats_reducer(asked_); }

  /// The items as that reducer takes them.
  decltype(auto) stats_items() const {
    if constexpr (divides_by_weights) {
      auto items = detail::keeping_weights(items_);
      items.place({grouped_.axis, grouped_.items, asked_});
      return items;
    } else {
      return (items_);
    }
  }

  /// Takes scratch for the statistics. Under include_self(), they start from out's old values.
  template <class Steps>
  auto start_stats(Steps& steps) const {
    stats_tables<decltype(stats_reducer())> stats(steps, grouped_, items_, grouped_.groups);
    if (asked_.include_self) (copy_old<K>(steps, stats.arrays()), ...);
    return stats;
  }

  /// Finds the statistics, and returns them as a tuple of tables. It is empty if the rules need none.
  template <class Steps, class Groups>
  auto reduce_stats([[maybe_unused]] Steps& steps, [[maybe_unused]] const Groups& groups) const {
    if constexpr (places::has_stats) {
      const auto stats = start_stats(steps);
      stats.reduce(steps, asked_, stats_items(), groups, stats_reducer());
      return stats.tables();
    } else {
      return tuple<>{};
    }
  }

  /// The table of the items' gradients. With `DropsItems`, it is sure to drop the items that the forward call dropped.
  template <bool SplitsTies, bool DropsItems, class Stats>
  auto item_table(const Stats& stats) const {
    const item_grad_target<Items, SplitsTies> target{items_, grouped_.items};
    if constexpr (DropsItems && decltype(items_.batches(layout{}))::is_indirect && !(Rules::sees_item || ...)) {
      using type = argument_t<typename decltype(rules_.table(target, stats))::value_type>;
      return detail::make_transformed(first_of_two<type>{}, rules_.table(target, stats), target.position(-1));
    } else {
      return rules_.table(target, stats);
    }
  }

  /// The table of what each weight's gradient gets through the divisor, where the chain divides_by_weights.
  template <class Stats>
  auto divisor_table(const Stats& stats) const {
    return rules_.divisor_table(item_grad_target<Items, false>{items_, grouped_.items}, stats);
  }

  /// Writes the items' gradients where the chain saves_positions. A reduction never saves the position of an item that
  /// is dropped or in no group, so this reads neither the groups nor the items.
  template <class Steps, class Out>
  void put_gradients(Steps& steps, const settings& asked, const Out& out) const {
    const auto& grad = rules_.template grad<0>();
    const auto& positions = rules_.template positions<0>();
    const put_problem call(grouped_, asked, grad.shape, positions.shape, out.shape);
    steps.template put_at_positions<typename rule<0>::gradient_type>(call, grad.first, positions.first, out.first);
  }

  /// Writes the gradient of out's old values: one array of `grad_olds` for each rule that has a gradient.
  template <bool SplitsTies, class Steps, class Groups, class Stats, class Arrays>
  void write_old_gradients(Steps& steps, const Groups& groups, const Stats& stats, const Arrays& grad_olds) const {
    const stats_tables<count_scale_of<float, false>> scales(steps, grouped_, items_, grouped_.groups);
    scales.reduce(steps, later_steps(), items_, groups, {});
    (write_old_gradient<K, (SplitsTies && Rules::may_split_ties)>(steps, stats, at<0>(scales.tables()), grad_olds),
     ...);
  }

 private:
  template <class, class, class, class, class>
  friend class chain_rule;

  template <class Other>
  chain_rule(const Items& items, const Other& other)
      : items_(items), rules_(other.rules_), asked_(other.asked_), grouped_(other.grouped_) {}

  footprint item_footprint() const { return {"items", nullptr, 0, &items_.shape}; }

  /// Copies the old values into the first array of rule J's statistics, where the reduction will read them.
  template <size_t J, class Steps, class Arrays>
  void copy_old([[maybe_unused]] Steps& steps, [[maybe_unused]] const Arrays& stats) const {
    if constexpr (rule<J>::stats_need_old && bound::template has_old<J>)
      detail::copy_into(steps, grouped_.axis, rules_.template old<J>(), at<places::first_stats(J)>(stats));
  }

  template <size_t J, bool SplitsTies, class Steps, class Stats, class Scales, class Arrays>
  void write_old_gradient([[maybe_unused]] Steps& steps, [[maybe_unused]] const Stats& stats,
                          [[maybe_unused]] const Scales& scales, [[maybe_unused]] const Arrays& grad_olds) const {
    if constexpr (rule<J>::gradients > 0) {
      const auto& old = rules_.template old<J>();
      const old_grad_target<plain_t<decltype(old)>, SplitsTies> target{old, grouped_.items};
      const auto as_item = rules_.template table_of<J>(target, stats);
      using type = floating_t<compute_t<typename decltype(as_item)::value_type>>;
      const auto table = detail::lanewise<type>(old_gradient_rule{asked_.include_self, asked_.keep_empty}, as_item,
                                                rules_.template grad<J>(), scales);
      detail::copy_into(steps, grouped_.axis, table, at<places::first_old(J)>(grad_olds), "grad_old");
    }
  }

  Items items_;
  bound rules_;
  settings asked_;
  grouping grouped_{};
};

template <class Item, class Reducer, class... Tables>
auto bind_to_tables(const Reducer& reducer, const tuple<Tables...>& /*outputs*/) {
  return detail::bind_reducer<Item, typename Tables::value_type...>(reducer);
}

/// The tuple of a reducer's gradient rules, or of `refused` after a static_assert.
template <class Items, class Results, class... Grads, class Reducer>
auto grad_rules_of(const Reducer& reducer, const Results& results, const tuple<Grads...>& grads) {
  using Item = typename Items::value_type;
  using weighed = typename plain_t<decltype(detail::keeping_weights(std::declval<const Items&>()))>::value_type;
  using reduced = std::conditional_t<wants_weights<Reducer>, weighed, Item>;
  if constexpr (!check_real_numbers<Item, typename Grads::value_type...>()) {
    return tuple<refused>{};
  } else {
    // Bind as the forward call did. Where its outputs are left out, their gradients give the types.
    const auto bound = detail::bind_to_tables<reduced>(reducer, detail::joined(results.outs, grads));
    if constexpr (check_members<plain_t<decltype(bound)>, reduced>()) {
      return grad_rule_maker<Item, std::common_type_t<compute_t<typename Grads::value_type>...>>::rules(bound);
    } else {
      return tuple<refused>{};
    }
  }
}

/// Places the items, and returns the chain_rule of a call, or `refused` after a static_assert.
template <class Policy, class Items, class Groups, class Results, class... Grads, class Reducer>
auto make_chain_rule(const Policy& policy, Items items, const Groups& groups, const Results& results,
                     const tuple<Grads...>& grads, const Reducer& reducer, const settings& asked) {
  using rules_type = decltype(detail::grad_rules_of<Items>(reducer, results, grads));
  using chain = chain_rule<Items, Results, tuple<Grads...>, rules_type>;
  if constexpr (!check_reach<Policy, Items, Groups, Results, Grads...>() || is_refused<rules_type>) {
    return refused{};
  } else if constexpr (!chain::check_lists()) {
    return refused{};
  } else {
    const rules_type rules = detail::grad_rules_of<Items>(reducer, results, grads);
    const group_spec spec = groups.spec();
    detail::place_items(policy, items, spec, at<0>(grads).shape, asked);
    return chain(items, spec, results, grads, rules, asked);
  }
}

template <class Chain>
inline constexpr bool is_chain_rule = !std::is_same_v<plain_t<Chain>, refused>;

/// Runs pass.run<SplitsTies>(steps, rule) under the policy, where `rule` gives the statistics and the table.
///
/// min and max have a table for each rule on ties, and so kernels for each. One table for both would hold registers for
/// the items' values, which the default rule does not read. The other finds a tie by comparing the values of two
/// kernels, so it stores any that they might round differently.
template <class Policy, class Chain, class Pass>
void run_backward(const Policy& policy, const Chain& chain, const Pass& pass) {
  backend<Policy>::run(policy, chain.asked(), [&](auto& steps) {
    if constexpr (Chain::may_split_ties) {
      if (chain.asked().split_ties) {
        if constexpr (rounds_alike<typename Chain::items_type> || Chain::divides_by_weights) {
          return pass.template run<true>(steps, chain);
        } else {
          return pass.template run<true>(steps, chain.over_copy(steps));
        }
      }
    }
    pass.template run<false>(steps, chain);
  });
}

}  // namespace strew::detail
