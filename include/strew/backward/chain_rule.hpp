// The steps that all backward passes of a reduction share.
//
// One reduction makes the summaries of all terms, and the sum of their tables is then the gradient of an item. Verbs
// gather from that table, or expand it, so no backward pass has a kernel of its own.
#pragma once

#include "../derivatives/grad_targets.hpp"
#include "../derivatives/make_grad_rules.hpp"
#include "../reducers/conformance.hpp"
#include "../verbs/gather.hpp"
#include "arguments.hpp"
#include "bound_rules.hpp"

namespace strew::detail {

template <class Items, class Results, class Grads, class Terms, class Indices = std::make_index_sequence<Terms::size>>
class chain_rule;

template <class Items, class Results, class Grads, class... Terms, size_t... K>
class chain_rule<Items, Results, Grads, tuple<Terms...>, std::index_sequence<K...>> {
  using terms_type = bound_terms<Results, Grads, tuple<Terms...>>;
  using places = typename terms_type::places;
  template <size_t J>
  using term = typename terms_type::template term<J>;
  static constexpr size_t olds = terms_type::olds;

 public:
  static constexpr size_t old_gradients = places::old_gradients;
  static constexpr bool check_lists() { return places::check_lists(); }

  /// Places the items, and checks the shapes.
  template <class Policy, class Groups>
  chain_rule(const Policy& policy, const Items& items, const Groups& groups, const Results& results, const Grads& grads,
             const tuple<Terms...>& all_terms, const settings& asked)
      : items_(items), terms_(results, grads, all_terms), asked_(asked) {
    const footprint first = detail::footprint_of("grad_out", at<0>(grads).first, at<0>(grads).shape);
    detail::place_items(policy, items_, groups.spec(), *first.shape, asked);
    grouped_ = grouping_of_arguments(groups.spec(), asked, {"items", nullptr, 0, &items_.shape}, first);
    terms_.for_each_table([&](const footprint& table) { check_per_group(table); });
    if (asked.include_self && ((Terms::summary_needs_old && !terms_type::template has_old<K>) || ...)) lacks_old();
  }

  const Items& items() const { return items_; }
  const grouping& grouped() const { return grouped_; }

  void check_per_group(const footprint& table) const {
    check_row_for_each_group(table, {"items", nullptr, 0, &items_.shape}, items_.shape, grouped_);
  }

  /// Throws unless the gradients of the old values can be had.
  void check_old_gradients() const {
    if (olds == 0 && asked_.include_self && (Terms::needs_value || ...)) lacks_old();
  }

  template <class Groups>
  void list_inputs(const Groups& groups, argument_list& inputs) const {
    static_assert(Items::arrays + Grads::size + terms_type::outs + olds + old_gradients + 3 <= max_arguments,
                  "strew: this call is made of too many arrays.");
    items_.list_inputs(inputs);
    inputs.add(detail::footprint_of(groups));
    terms_.for_each_table([&](const footprint& table) { inputs.add(table); });
  }

  /// The first step. Returns a tuple of tables. If there are any, the call's ids have been checked.
  template <class Steps, class Groups>
  auto summarise([[maybe_unused]] Steps& steps, [[maybe_unused]] const Groups& groups) const {
    if constexpr (places::has_summary) {
      const auto results = start_summary(steps);
      results.reduce(steps, asked_, items_, groups, terms_.summary_reducer(asked_));
      return results.tables();
    } else {
      return tuple<>{};
    }
  }

  /// All steps of a call that wants only the items' gradients.
  template <class Steps, class Groups, class Out>
  void write_item_gradients(Steps& steps, const Groups& groups, const Out& out, bool is_input) const {
    if constexpr ((summary_reads_values<Terms>() || ...)) {
      settings asked = asked_.writing("grad_items");
      asked.overwrites_input = is_input;
      const auto results = start_summary(steps);
      with_table<true>(results.tables(), [&](const auto& table) {
        results.reduce_and_gather(steps, asked, items_, groups, terms_.summary_reducer(asked_), table, out, {});
      });
    } else {
      gather_item_gradients(steps, groups, summarise(steps, groups), out, is_input);
    }
  }

  template <class Steps, class Groups, class Summaries, class Out>
  void gather_item_gradients(Steps& steps, const Groups& groups, const Summaries& summaries, const Out& out,
                             bool is_input) const {
    settings asked = later_steps().writing("grad_items");
    asked.overwrites_input = is_input;
    with_table<true>(summaries,
                     [&](const auto& table) { detail::gather_into(steps, grouped_, asked, table, groups, out, {}); });
  }

  /// What the steps after summarise are asked.
  settings later_steps() const {
    settings later = asked_;
    later.include_self = later.keep_empty = false;
    later.unchecked = later.unchecked || places::has_summary;
    return later;
  }

  /// Calls f with the table of the items' gradients. With `DropsItems`, it drops those that the items do.
  template <bool DropsItems, class Summaries, class F>
  void with_table(const Summaries& summaries, const F& f) const {
    with_ties([&](auto splits) {
      const item_term_site<Items, decltype(splits)::value> site{items_, grouped_.items};
      const auto table = terms_.table(site, summaries);
      if constexpr (DropsItems && decltype(items_.batches(layout{}))::is_indirect && !(Terms::sees_item || ...)) {
        using type = argument_t<typename decltype(table)::value_type>;
        f(detail::make_transformed(first_of_two<type>{}, table, site.position(-1)));
      } else {
        f(table);
      }
    });
  }

  /// Writes one array of `grad_olds` for each term that has a gradient.
  template <class Steps, class Groups, class Summaries, class Arrays>
  void write_old_gradients(Steps& steps, const Groups& groups, const Summaries& summaries,
                           const Arrays& grad_olds) const {
    const stats_tables<count_scale_of<float, false>> scales(steps, grouped_, items_, grouped_.groups);
    scales.reduce(steps, later_steps(), items_, groups, {});
    (write_old_gradient<K>(steps, summaries, at<0>(scales.tables()), grad_olds), ...);
  }

 private:
  [[noreturn]] static void lacks_old() {
    fail<error>({"under include_self(), this gradient needs out's old values: pass strew::with_old(out, old) for out"});
  }

  template <class Steps>
  auto start_summary(Steps& steps) const {
    stats_tables<decltype(terms_.summary_reducer(asked_))> results(steps, grouped_, items_, grouped_.groups);
    if (asked_.include_self) (copy_old<K>(steps, results.arrays()), ...);
    return results;
  }

  template <class F>
  void with_ties(const F& f) const {
    if constexpr ((Terms::may_split_ties || ...)) {
      if (asked_.split_ties) return f(std::true_type{});
    }
    f(std::false_type{});
  }

  template <size_t J, class Steps, class Arrays>
  void copy_old([[maybe_unused]] Steps& steps, [[maybe_unused]] const Arrays& summaries) const {
    if constexpr (term<J>::summary_needs_old && terms_type::template has_old<J>)
      detail::copy_into(steps, grouped_.axis, terms_.template old<J>(), at<places::first_summary(J)>(summaries));
  }

  template <size_t J, class Steps, class Summaries, class Scales, class Arrays>
  void write_old_gradient([[maybe_unused]] Steps& steps, [[maybe_unused]] const Summaries& summaries,
                          [[maybe_unused]] const Scales& scales, [[maybe_unused]] const Arrays& grad_olds) const {
    if constexpr (term<J>::gradients > 0) {
      const auto& grad = terms_.template grad<J>();
      const auto& old = terms_.template old<J>();
      with_ties([&](auto splits) {
        const old_term_site<plain_t<decltype(old)>, decltype(splits)::value && term<J>::may_split_ties> site{
            old, grouped_.items};
        const auto as_item = at<0>(terms_.template table_of<J>(site, summaries));
        using type = floating_t<compute_t<typename decltype(as_item)::value_type>>;
        const old_gradient_rule rule{asked_.include_self, asked_.keep_empty};
        detail::copy_into(steps, grouped_.axis, detail::lanewise<type>(rule, as_item, grad, scales),
                          at<places::first_old(J)>(grad_olds), "grad_old");
      });
    }
  }

  Items items_;
  terms_type terms_;
  settings asked_;
  grouping grouped_{};
};

template <class Item, class Reducer, class... Tables>
auto bind_to_tables(const Reducer& reducer, const tuple<Tables...>& /*outputs*/) {
  return detail::bind_reducer<Item, typename Tables::value_type...>(reducer);
}

/// Calls f with the chain rule of a call, unless a static_assert has refused it.
template <class Policy, class Items, class Groups, class Results, class... Grads, class Reducer, class F>
void with_chain_rule(const Policy& policy, const Items& items, const Groups& groups, const Results& results,
                     const tuple<Grads...>& grads, const Reducer& reducer, const settings& asked, const F& f) {
  using item = typename Items::value_type;
  static_assert(!wants_weights<Reducer>,
                "strew: weighted_mean and weighted_sqrt_n have no gradient. Scale the weights, and use sum.");
  if constexpr (!wants_weights<Reducer> && check_reach<Policy, Items, Groups, Results, Grads...>() &&
                check_real_numbers<item, typename Grads::value_type...>()) {
    // The gradients stand in for outputs that are left out.
    const auto bound = detail::bind_to_tables<item>(reducer, detail::joined(results.outs, grads));
    if constexpr (check_members<plain_t<decltype(bound)>, item>()) {
      using grad = std::common_type_t<compute_t<typename Grads::value_type>...>;
      const auto terms = term_maker<item, grad>::terms(bound);
      using rule = chain_rule<Items, Results, tuple<Grads...>, plain_t<decltype(terms)>>;
      if constexpr (!is_refused<plain_t<decltype(terms)>>) {
        if constexpr (rule::check_lists()) f(rule(policy, items, groups, results, grads, terms, asked));
      }
    }
  }
}

}  // namespace strew::detail
