#pragma once

#include "../arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_softmax_backward_call& call) {
  return {call.out.type, id_type(call.groups.ids), call.scale, call.how.policy};
}

template <strew_type Value, strew_type Id, strew_scale Scale, strew_policy Policy = strew_par>
void run_softmax_backward(const strew_softmax_backward_call& call) {
  const auto policy = policy_of<Policy>(call.how);
  const auto out = input<Value>("out", call.out);
  const auto grad_out = input<Value>("grad_out", call.grad_out);
  const auto grad_items = output<Value>("grad_items", call.grad_items);
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    if constexpr (Scale == strew_log) {
      log_softmax_backward(policy, out, groups, grad_out, grad_items, options_of(call.how));
    } else {
      softmax_backward(policy, out, groups, grad_out, grad_items, options_of(call.how));
    }
  });
}

}  // namespace strew::c
