#pragma once

#include "../reducers.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_order_free_reduce_call& call) {
  const strew_items& items = call.items;
  return {items.form, items.values.type, id_type(items.ids, call.groups.ids), call.reducer, call.how.policy};
}

template <strew_form Form, strew_type Value, strew_type Id, strew_reducer Reducer, strew_policy Policy = strew_par>
void run_order_free_reduce(const strew_order_free_reduce_call& call) {
  const auto items = items_of<Form, Value, Id>(call.items);
  const auto out = outputs_of<unpacked(Value), Reducer>(call.out);
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    strew::reduce(policy_of<Policy>(call.how), items, groups, out, reducer_of<Reducer>(call.how),
                  options_of(call.how).order_free());
  });
}

}  // namespace strew::c
