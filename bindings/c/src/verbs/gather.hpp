#pragma once

#include "../arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_gather_call& call) {
  return {call.per_group.type, id_type(call.groups.ids), call.how.policy};
}

template <strew_type Value, strew_type Id, strew_policy Policy = strew_par>
void run_gather(const strew_gather_call& call) {
  const auto per_group = input<Value>("per_group", call.per_group);
  const auto out = output<Value>("out", call.out);
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    gather(policy_of<Policy>(call.how), per_group, groups, out, options_of(call.how));
  });
}

}  // namespace strew::c
