#pragma once

#include "../arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_dot_call& call) {
  return {call.a.form, call.b.form, call.a.values.type, id_type(call.a.ids, call.b.ids), call.how.policy};
}

template <strew_form A, strew_form B, strew_type Value, strew_type Id, strew_policy Policy = strew_par>
void run_dot(const strew_dot_call& call) {
  dot(policy_of<Policy>(call.how), items_of<A, Value, Id>(call.a), items_of<B, Value, Id>(call.b),
      output<unpacked(Value)>("out", call.out), options_of(call.how));
}

}  // namespace strew::c
