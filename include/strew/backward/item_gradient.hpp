// The body of reduce_backward: checks the arrays for the gradients of the items and of out's old values, and fills
// them.
#pragma once

#include "chain_rule.hpp"

namespace strew::detail {

template <class Policy, class Chain, class Groups, class GradItems, class... GradOlds>
void write_gradients(const Policy& policy, const Chain& chain, const Groups& groups,
                     const output_list<GradItems, GradOlds...>& outs, const settings& asked) {
  constexpr size_t olds = sizeof...(GradOlds);
  constexpr bool fits = olds == 0 || olds == Chain::old_gradients;
  static_assert(fits, "strew: after grad_items, list an array for the old value of each reducer that has a gradient.");
  if constexpr (fits && check_reach<Policy, GradItems, GradOlds...>() && is_writable<GradItems> &&
                (is_writable<GradOlds> && ...)) {
    const GradItems& grad_items = at<0>(outs.arrays);
    const auto grad_olds = detail::slice<1, olds>(outs.arrays);
    argument_list arguments;
    arguments.add(detail::footprint_of("grad_items", grad_items));
    detail::unpack(grad_olds,
                   [&](const auto&... each) { (arguments.add(detail::footprint_of("grad_old", each)), ...); });
    chain.list_inputs(groups, arguments);
    check_same_extents("grad_items", grad_items.shape, "the items", chain.items().shape);
    for (size_t k = 1; k <= olds; ++k) chain.check_per_group(arguments.all[k]);
    if (olds > 0) chain.check_old_gradients();
    const bool is_input = check_overlap_in_step(arguments, 1 + olds);

    backend<Policy>::run(policy, asked, [&](auto& steps) {
      if constexpr (olds == 0) {
        chain.write_item_gradients(steps, groups, grad_items, is_input);
      } else {
        const auto summaries = chain.summarise(steps, groups);
        chain.write_old_gradients(steps, groups, summaries, grad_olds);
        chain.gather_item_gradients(steps, groups, summaries, grad_items, is_input);
      }
    });
  }
}

}  // namespace strew::detail
