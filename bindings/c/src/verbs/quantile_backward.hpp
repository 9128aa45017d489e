#pragma once

#include "../arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_quantile_backward_call& call) {
  return {call.items.type, id_type(call.groups.ids), call.how.policy};
}

template <strew_type Value, strew_type Id, strew_policy Policy = strew_par>
void run_quantile_backward(const strew_quantile_backward_call& call) {
  const auto items = input<Value>("items", call.items);
  const auto grad_out = input<Value>("grad_out", call.grad_out);
  const auto grad_items = output<Value>("grad_items", call.grad_items);
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    strew::quantile_backward(policy_of<Policy>(call.how), items, groups, grad_out, grad_items, call.q,
                             options_of(call.how));
  });
}

}  // namespace strew::c
