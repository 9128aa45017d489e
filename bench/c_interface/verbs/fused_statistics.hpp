#pragma once

#include "arguments.hpp"
#include "registry.hpp"
#include "strew_bench.h"

namespace strew::c {

inline signature signature_of(const strew_fused_statistics_call& call) {
  return {call.items.type, id_type(call.groups.ids), call.how.policy};
}

template <strew_type Value, strew_type Id, strew_policy Policy = strew_par>
void run_fused_statistics(const strew_fused_statistics_call& call) {
  const auto items = input<Value>("items", call.items);
  const auto out = outputs(output<Value>("mean", call.mean), output<Value>("min", call.min),
                           output<Value>("max", call.max), output<Value>("stddev", call.stddev));
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    strew::reduce(policy_of<Policy>(call.how), items, groups, out, fuse(mean{}, min{}, max{}, stddev{}),
                  options_of(call.how));
  });
}

}  // namespace strew::c
