#pragma once

#include "../reducers.hpp"
#include "../registry.hpp"

namespace strew::c {

// These two also serve strew_order_free_reduce_call, which has the same members.
template <class Call>
signature reduction_signature(const Call& call) {
  const strew_items& items = call.items;
  return {items.form, items.values.type, id_type(items.ids, call.groups.ids), call.reducer, call.how.policy};
}

template <strew_form Form, strew_type Value, strew_type Id, strew_reducer Reducer, strew_policy Policy, class Call,
          class Options>
void reduce_with(const Call& call, const Options& options) {
  const auto items = items_of<Form, Value, Id>(call.items);
  const auto out = outputs_of<unpacked(Value), Reducer>(call.out);
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    strew::reduce(policy_of<Policy>(call.how), items, groups, out, reducer_of<Reducer>(call.how), options);
  });
}

inline signature signature_of(const strew_reduce_call& call) { return reduction_signature(call); }

template <strew_form Form, strew_type Value, strew_type Id, strew_reducer Reducer, strew_policy Policy = strew_par>
void run_reduce(const strew_reduce_call& call) {
  reduce_with<Form, Value, Id, Reducer, Policy>(call, options_of(call.how));
}

}  // namespace strew::c
