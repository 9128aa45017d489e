#pragma once

#include "capi/gradients.hpp"

namespace strew::capi {

template <strew_type Value, strew_type Id, strew_reducer Reducer, strew_policy Policy = strew_par,
          strew_wanted Wanted = strew_both>
void run_weighted_scatter_backward(const strew_weighted_scatter_backward_call& call) {
  weighted_scatter_backward(policy_of<Policy>(call.how), input<Value>("src", call.src),
                            input<Value>("weights", call.weights), input<Id>("index", call.index),
                            saved_of<Value, Reducer>(call.out), upstream_of<Value, Reducer>(call.grad_out),
                            output_if<Wanted != strew_weights_only, Value>("grad_src", call.grad_src),
                            output_if<Wanted != strew_src_only, Value>("grad_weights", call.grad_weights),
                            reducer_of<Reducer>(call.how), options_of(call.how));
}

}  // namespace strew::capi
