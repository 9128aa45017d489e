#pragma once

#include "../arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_top_k_call& call) {
  return {call.items.type, id_type(call.groups.ids), call.how.policy};
}

template <strew_type Value, strew_type Id, strew_policy Policy = strew_par>
void run_top_k(const strew_top_k_call& call) {
  const auto items = input<Value>("items", call.items);
  const auto out = outputs(output<Value>("values", call.values), output<strew_int64>("positions", call.positions));
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    strew::top_k(policy_of<Policy>(call.how), items, groups, out, options_of(call.how));
  });
}

}  // namespace strew::c
