#pragma once

#include "capi/arguments.hpp"

namespace strew::capi {

template <strew_type Value, strew_type Id, strew_reducer Reducer>
void run_weighted_scatter(const strew_weighted_scatter_call& call) {
  weighted_scatter(par.threads(call.threads), input<Value>("src", call.src), input<Value>("weights", call.weights),
                   input<Id>("index", call.index), outputs_of<Value, Reducer>(call.out, call.positions),
                   reducer_of<Reducer>{});
}

}  // namespace strew::capi
