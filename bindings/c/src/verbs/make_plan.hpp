#pragma once

#include "../arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_make_plan_call& call) { return {call.index.type, call.how.policy}; }

template <strew_type Id, strew_policy Policy = strew_par>
void run_make_plan(const strew_make_plan_call& call) {
  const auto groups = by_index(input<Id>("index", call.index), call.group_count);
  *call.plan = new_handle<strew_plan>(make_plan(policy_of<Policy>(call.how), groups, options_of(call.how)));
}

}  // namespace strew::c
