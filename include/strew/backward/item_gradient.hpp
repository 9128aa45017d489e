// The body of reduce_backward, where `table` is the chain rule's:
//
//     grad_items = gather(table, groups)
//
// From saved positions, it is a clear and one write for each output instead.
#pragma once

#include "chain_rule.hpp"

namespace strew::detail {

/// The steps of reduce_backward.
template <class Chain, class Groups, class GradItems, class... GradOlds>
class item_gradient_pass {
  static constexpr size_t olds = sizeof...(GradOlds);

 public:
  /// Checks the arrays for the gradients of the items and of out's old values.
  item_gradient_pass(const Chain& chain, const Groups& groups, const tuple<GradItems, GradOlds...>& outs)
      : chain_(chain), groups_(groups), grad_items_(at<0>(outs)), grad_olds_(detail::slice<1, olds>(outs)) {
    argument_list arguments;
    arguments.add(detail::footprint_of("grad_items", grad_items_));
    detail::list_arrays("grad_old", grad_olds_, arguments);
    chain.list_inputs(detail::footprint_of(groups), arguments);
    check_same_extents("grad_items", grad_items_.shape, "the items", chain.items().shape);
    for (size_t k = 1; k <= olds; ++k) chain.check_per_group(arguments.all[k]);
    if (olds > 0) chain.check_old_gradients();
    overwrites_input_ = check_overlap_in_step(arguments, 1 + olds);
  }

  template <bool SplitsTies, class Steps>
  void run(Steps& steps) const {
    if constexpr (olds == 0 && Chain::reads_values) {
      // Both steps read the items, so let the back end gather while they are still in cache.
      const auto stats = chain_.start_stats(steps);
      stats.reduce_and_gather(steps, for_grad_items(chain_.asked()), chain_.items(), groups_, chain_.stats_reducer(),
                              chain_.template item_table<SplitsTies, true>(stats.tables()), grad_items_, {});
    } else {
      [[maybe_unused]] const auto stats = chain_.reduce_stats(steps, groups_);
      if constexpr (olds > 0) chain_.template write_old_gradients<SplitsTies>(steps, groups_, stats, grad_olds_);
      if constexpr (Chain::saves_positions) {
        chain_.put_gradients(steps, for_grad_items(chain_.asked()), grad_items_);
      } else {
        detail::gather_into(steps, chain_.grouped(), for_grad_items(chain_.later_steps()),
                            chain_.template item_table<SplitsTies, true>(stats), groups_, grad_items_, {});
      }
    }
  }

 private:
  settings for_grad_items(settings asked) const {
    asked.overwrites_input = overwrites_input_;
    return asked.writing("grad_items");
  }

  const Chain& chain_;
  const Groups& groups_;
  const GradItems& grad_items_;
  tuple<GradOlds...> grad_olds_;
  bool overwrites_input_ = false;
};

template <class Policy, class Chain, class Groups, class GradItems, class... GradOlds>
void write_gradients(const Policy& policy, const Chain& chain, const Groups& groups,
                     const output_list<GradItems, GradOlds...>& outs) {
  constexpr bool fits = sizeof...(GradOlds) == 0 || sizeof...(GradOlds) == Chain::old_gradients;
  static_assert(fits, "strew: after grad_items, list an array for the old value of each reducer that has a gradient.");
  if constexpr (fits && check_reach<Policy, GradItems, GradOlds...>() && is_writable<GradItems> &&
                (is_writable<GradOlds> && ...)) {
    const item_gradient_pass<Chain, Groups, GradItems, GradOlds...> pass(chain, groups, outs.arrays);
    detail::run_backward(policy, chain, pass);
  }
}

}  // namespace strew::detail
