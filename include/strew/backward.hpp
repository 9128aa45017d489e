// The gradient of reduce.
#pragma once

#include "backward/chain_rule.hpp"

namespace strew {
namespace detail {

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

}  // namespace detail

/// The gradient of each item, for reduce(policy, items, groups, out, reducer, options), from that of its result.
///
/// - Shapes: `grad_items` has that of the items, lazy ones too, and may be the very array that they are. `grad_out` has
///   that of `out`; for fuse, it lists an array for each output, or for each that has a gradient.
/// - Only logsumexp, argmin and argmax read `out`, and else it may be `none`.
/// - sum, mean, sqrt_n, first, last, argmin and argmax read no item. An item that is dropped or in no group gets 0.
/// - For the gradient of out's old value, pass outputs(grad_items, grad_old). Under include_self(), a gradient that
///   depends on the old value needs with_old(out, old) in place of `out`, or the call throws strew::error.
/// - A user's reducer offers `derivative(value, position, total, count)`: that of finish(total, count) by the value.
/// - Throws and returns as reduce does. After an error, `grad_items` is untouched if it is an input.
template <class Policy, class Items, class Groups, class Out, class GradOut, class GradItems, class Reducer = sum<>>
void reduce_backward(const Policy& policy, const Items& items, const Groups& groups, const Out& out,
                     const GradOut& grad_out, GradItems&& grad_items, const Reducer& reducer = {},
                     const options& opts = {}) {
  if constexpr (std::is_same_v<Reducer, options>) {
    strew::reduce_backward(policy, items, groups, out, grad_out, grad_items, sum<>{}, reducer);
  } else if constexpr (detail::check_policy<Policy>() && detail::check_groups_type<Groups>()) {
    const auto& inside = detail::groups_inside(groups);
    const detail::settings& asked = detail::access::inside(opts);
    detail::with_chain_rule(policy, detail::as_items(items, "items"), inside, detail::as_forward_results(out),
                            detail::as_tables(grad_out, "grad_out"), reducer, asked, [&](const auto& chain) {
                              detail::write_gradients(policy, chain, inside, detail::as_outputs(grad_items), asked);
                            });
  }
}

}  // namespace strew
