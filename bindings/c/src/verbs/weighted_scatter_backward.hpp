#pragma once

#include "../reducers.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_weighted_scatter_backward_call& call) {
  const int wanted = call.grad_weights.rank == 0 ? strew_src_only
                     : call.grad_src.rank == 0   ? strew_weights_only
                                                 : strew_both;
  return {call.src.type, call.index.type, call.reducer, wanted, call.how.policy};
}

template <strew_type Value, strew_type Id, strew_reducer Reducer, strew_wanted Wanted, strew_policy Policy = strew_par>
void run_weighted_scatter_backward(const strew_weighted_scatter_backward_call& call) {
  weighted_scatter_backward(policy_of<Policy>(call.how), input<Value>("src", call.src),
                            input<Value>("weights", call.weights), input<Id>("index", call.index),
                            saved_of<Value, Reducer>(call.out), input<Value>("grad_out", call.grad_out.at[0]),
                            output_if<Wanted != strew_weights_only, Value>("grad_src", call.grad_src),
                            output_if<Wanted != strew_src_only, Value>("grad_weights", call.grad_weights),
                            reducer_of<Reducer>(call.how), options_of(call.how));
}

}  // namespace strew::c
