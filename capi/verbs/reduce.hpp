#pragma once

#include "capi/reducers.hpp"

namespace strew::capi {

template <strew_form Form, strew_type Value, strew_type Id, strew_reducer Reducer, strew_policy Policy = strew_par>
void run_reduce(const strew_reduce_call& call) {
  const auto items = items_of<Form, Value, Id>(call.items);
  const auto out = outputs_of<unpacked(Value), Reducer>(call.out);
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    strew::reduce(policy_of<Policy>(call.how), items, groups, out, reducer_of<Reducer>(call.how), options_of(call.how));
  });
}

}  // namespace strew::capi
