#pragma once

#include "../arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_index_update_call& call) {
  return {call.src.type, call.index.type, call.update, call.how.policy};
}

template <strew_type Value, strew_type Id, strew_update Update, strew_policy Policy = strew_par>
void run_index_update(const strew_index_update_call& call) {
  const auto policy = policy_of<Policy>(call.how);
  const auto src = input<Value>("src", call.src);
  const auto index = input<Id>("index", call.index);
  const auto out = output<Value>("out", call.out);
  if constexpr (Update == strew_put) {
    index_put(policy, src, index, out, options_of(call.how));
  } else {
    index_add(policy, src, index, out, options_of(call.how));
  }
}

}  // namespace strew::c
