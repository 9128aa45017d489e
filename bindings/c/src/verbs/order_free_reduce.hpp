#pragma once

#include "reduce.hpp"

namespace strew::c {

inline signature signature_of(const strew_order_free_reduce_call& call) { return reduction_signature(call); }

template <strew_form Form, strew_type Value, strew_type Id, strew_reducer Reducer, strew_policy Policy = strew_par>
void run_order_free_reduce(const strew_order_free_reduce_call& call) {
  reduce_with<Form, Value, Id, Reducer, Policy>(call, options_of(call.how).order_free());
}

}  // namespace strew::c
