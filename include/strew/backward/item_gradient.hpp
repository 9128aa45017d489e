// The body of reduce_backward, where `table` is the chain rule's:
//
//     grad_items = gather(table, groups)
//
// From saved positions, it is a clear and one write for each output instead. It comes last, since it may overwrite the
// items.
#pragma once

#include "tracked_reduction.hpp"

namespace strew::detail {

/// The steps of reduce_backward. `Outs` are grad_items and then the gradients of out's old values, or none at all.
template <class Chain, class Groups, class... Outs>
class item_gradient_pass {
  using tracking = tracking_of<typename Chain::items_type>;
  static constexpr size_t outputs = sizeof...(Outs);
  static constexpr size_t olds = greatest<size_t>(outputs, 1) - 1;

 public:
  /// Checks the arrays for the gradients.
  item_gradient_pass(const Chain& chain, const Groups& groups, const tuple<Outs...>& outs)
      : chain_(chain), groups_(groups), outs_(outs) {
    argument_list arguments;
    detail::list_arrays("grad_old", outs_, arguments);
    if constexpr (outputs > 0) {
      arguments.all[0].name = "grad_items";
      check_same_extents("grad_items", at<0>(outs_).shape, "the items", chain.items().shape);
      for (size_t k = 1; k < outputs; ++k) chain.check_per_group(arguments.all[k]);
    }
    if (olds > 0) chain.check_old_gradients();
    detail::add_gradients(chain.items(), gradients_);
    gradients_.list(arguments);
    const size_t written = arguments.size;
    chain.template list_inputs<outputs + tracking::places>(detail::footprint_of(inside()), arguments);
    if constexpr (outputs > 0) {
      overwrites_input_ = check_overlap_in_step(arguments, written);
    } else {
      check_overlap(arguments.all, written, arguments.size);
    }
  }

  template <bool SplitsTies, class Steps, class Rule>
  void run(Steps& steps, const Rule& rule) const {
    if constexpr (outputs == 1 && tracking::places == 0 && Chain::reads_values) {
      // Both steps read the items, so let the back end gather while they are still in cache.
      const auto stats = rule.start_stats(steps);
      stats.reduce_and_gather(steps, for_grad_items(rule.asked()), rule.stats_items(), inside(), rule.stats_reducer(),
                              rule.template item_table<SplitsTies, true>(stats.tables()), at<0>(outs_), {});
    } else {
      const auto stats = rule.reduce_stats(steps, inside());
      detail::write_tracked_gradients<SplitsTies, tracking>(steps, chain_, rule, groups_, stats, gradients_);
      if constexpr (olds > 0)
        rule.template write_old_gradients<SplitsTies>(steps, inside(), stats, detail::slice<1, olds>(outs_));
      if constexpr (outputs > 0 && Chain::saves_positions) {
        rule.put_gradients(steps, for_grad_items(rule.asked()), at<0>(outs_));
      } else if constexpr (outputs > 0) {
        detail::gather_into(steps, rule.grouped(), for_grad_items(rule.later_steps()),
                            rule.template item_table<SplitsTies, true>(stats), inside(), at<0>(outs_), {});
      }
    }
  }

 private:
  const auto& inside() const { return detail::groups_inside(groups_); }

  settings for_grad_items(settings asked) const {
    asked.overwrites_input = overwrites_input_;
    return asked.writing("grad_items");
  }

  const Chain& chain_;
  const Groups& groups_;
  const tuple<Outs...>& outs_;
  gradient_list gradients_;
  bool overwrites_input_ = false;
};

template <class Policy, class Chain, class Groups, class... Outs>
void write_gradients(const Policy& policy, const Chain& chain, const Groups& groups, const output_list<Outs...>& outs) {
  using tracking = tracking_of<typename Chain::items_type>;
  constexpr bool fits = sizeof...(Outs) <= 1 || sizeof...(Outs) == 1 + Chain::old_gradients;
  static_assert(fits, "strew: after grad_items, list an array for the old value of each reducer that has a gradient.");
  static_assert(sizeof...(Outs) + tracking::places > 0,
                "strew: this call has no gradient to write. Pass grad_items, or use strew::tracked in the items.");
  if constexpr (fits && check_reach<Policy, tracking, Outs...>() && (is_writable<Outs> && ...))
    detail::run_backward(policy, chain, item_gradient_pass<Chain, Groups, Outs...>(chain, groups, outs.arrays));
}

}  // namespace strew::detail
