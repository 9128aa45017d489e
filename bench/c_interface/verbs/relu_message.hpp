#pragma once

#include "reducers.hpp"
#include "registry.hpp"
#include "strew_bench.h"

namespace strew::c {

// Written on scalars, as a user would write it.
struct relu_of_sum {
  template <class T>
  T operator()(T a, T b) const {
    const T total = a + b;
    return total < 0 ? T{0} : total;
  }
};

inline signature signature_of(const strew_relu_message_call& call) {
  return {call.table.type, call.ids.type, call.reducer, call.how.policy};
}

template <strew_type Value, strew_type Id, strew_reducer Reducer, strew_policy Policy = strew_par>
void run_relu_message(const strew_relu_message_call& call) {
  const auto rows = gathered(input<Value>("table", call.table), input<Id>("ids", call.ids));
  const auto items = transformed(relu_of_sum{}, rows, input<Value>("addend", call.addend));
  const auto out = outputs_of<Value, Reducer>(call.out);
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    strew::reduce(policy_of<Policy>(call.how), items, groups, out, reducer_of<Reducer>(call.how), options_of(call.how));
  });
}

}  // namespace strew::c
