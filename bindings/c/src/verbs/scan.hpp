#pragma once

#include "../reducers.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_scan_call& call) {
  return {call.items.type, id_type(call.groups.ids), call.reducer, call.how.policy};
}

template <strew_type Value, strew_type Id, strew_reducer Reducer, strew_policy Policy = strew_par>
void run_scan(const strew_scan_call& call) {
  require(call.kind == strew_inclusive || call.kind == strew_exclusive, "kind", "be a strew_scan_kind");
  const auto policy = policy_of<Policy>(call.how);
  const auto items = input<Value>("items", call.items);
  const auto out = output<Value>("out", call.out);
  const auto reducer = reducer_of<Reducer>(call.how);
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    if (call.kind == strew_exclusive) return exclusive_scan(policy, items, groups, out, reducer, options_of(call.how));
    inclusive_scan(policy, items, groups, out, reducer, options_of(call.how));
  });
}

}  // namespace strew::c
