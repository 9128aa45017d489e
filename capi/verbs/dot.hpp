#pragma once

#include "capi/arguments.hpp"

namespace strew::capi {

template <strew_form A, strew_form B, strew_type Value, strew_type Id, strew_policy Policy = strew_par>
void run_dot(const strew_dot_call& call) {
  dot(policy_of<Policy>(call.how), items_of<A, Value, Id>(call.a), items_of<B, Value, Id>(call.b),
      output<unpacked(Value)>("out", call.out), options_of(call.how));
}

}  // namespace strew::capi
