#pragma once

#include "../arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_quantile_call& call) {
  return {call.items.type, id_type(call.groups.ids), call.how.policy};
}

template <strew_type Value, strew_type Id, strew_policy Policy = strew_par>
void run_quantile(const strew_quantile_call& call) {
  const auto items = input<Value>("items", call.items);
  const auto out = output<Value>("out", call.out);
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    strew::quantile(policy_of<Policy>(call.how), items, groups, out, call.q, options_of(call.how));
  });
}

}  // namespace strew::c
