#pragma once

#include "../reducers.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_weighted_scatter_call& call) {
  return {call.src.type, call.index.type, call.reducer, call.how.policy};
}

template <strew_type Value, strew_type Id, strew_reducer Reducer, strew_policy Policy = strew_par>
void run_weighted_scatter(const strew_weighted_scatter_call& call) {
  weighted_scatter(policy_of<Policy>(call.how), input<Value>("src", call.src), input<Value>("weights", call.weights),
                   input<Id>("index", call.index), outputs_of<Value, Reducer>(call.out), reducer_of<Reducer>(call.how),
                   options_of(call.how));
}

}  // namespace strew::c
