#pragma once

#include "../arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_softmax_call& call) {
  return {call.items.type, id_type(call.groups.ids), call.scale, call.how.policy};
}

template <strew_type Value, strew_type Id, strew_scale Scale, strew_policy Policy = strew_par>
void run_softmax(const strew_softmax_call& call) {
  const auto policy = policy_of<Policy>(call.how);
  const auto items = input<Value>("items", call.items);
  const auto out = output<Value>("out", call.out);
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    if constexpr (Scale == strew_log) {
      log_softmax(policy, items, groups, out, options_of(call.how));
    } else {
      softmax(policy, items, groups, out, options_of(call.how));
    }
  });
}

}  // namespace strew::c
