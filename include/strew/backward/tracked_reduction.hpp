// The gradients of all that is tracked in the items of a reduction. They start from the gradient of each item,
// expanded(table, groups), where `table` is the chain rule's. It is lazy, and never stored.
#pragma once

#include "backpropagation.hpp"
#include "chain_rule.hpp"

namespace strew::detail {

/// Whether the way to each tracked array meets all that drops an item, as in a bag. The terms then need no filter.
template <class Items>
inline constexpr bool drops_on_the_way = false;
template <class Table, class Ids>
inline constexpr bool drops_on_the_way<gathered_items<Table, Ids>> = !may_drop<Table>;
template <class Items, class Weights>
inline constexpr bool drops_on_the_way<weighted_items<Items, Weights>> =
    !may_drop<Weights> && (!tracks<Items> || !may_drop<Items> || drops_on_the_way<Items>);

/// A table of the chain rule as terms: a row for each item that the forward call did not drop.
template <class Chain, class Table, class Groups>
auto item_terms(const Chain& chain, const Table& table, const Groups& groups) {
  auto rows = detail::make_expanded(table, groups);
  rows.place({chain.grouped().axis, chain.grouped().items, chain.later_steps()});
  if constexpr (drops_on_the_way<typename Chain::items_type>) {
    return detail::terms_of(rows, chain.items().shape);
  } else {
    return detail::terms_of(detail::filtered(rows, chain.items()), chain.items().shape);
  }
}

/// `rule` is as in run_backward, `stats` are those of its reduce_stats, and `Tracking` is as for backpropagation.
template <bool SplitsTies, class Tracking, class Steps, class Chain, class Rule, class Groups, class Stats>
void write_tracked_gradients([[maybe_unused]] Steps& steps, [[maybe_unused]] const Chain& chain,
                             [[maybe_unused]] const Rule& rule, [[maybe_unused]] const Groups& groups,
                             [[maybe_unused]] const Stats& stats, [[maybe_unused]] const gradient_list& gradients) {
  if constexpr (tracks<typename Chain::items_type>) {
    const auto& items = chain.items();
    const auto terms = detail::item_terms(chain, rule.template item_table<SplitsTies, false>(stats), groups);
    using type = floating_t<wider_t<typename decltype(terms)::value_type, typename Chain::items_type::value_type>>;
    backpropagation<Steps, Tracking, type> pass(steps, chain.later_steps(), chain.grouped().axis, gradients);
    if constexpr (Chain::divides_by_weights) {
      const auto of_products = detail::weight_terms(items, terms);
      const auto of_divisors = detail::item_terms(chain, chain.divisor_table(stats), groups);
      using sum = typename decltype(of_products)::value_type;
      pass.through(items, terms,
                   terms.replaced_by(detail::lanewise<sum>(sum_rule{}, of_products.items, of_divisors.items)));
    } else {
      pass.through(items, terms);
    }
  }
}

}  // namespace strew::detail
