#pragma once

#include "../reducers.hpp"
#include "../registry.hpp"
#include "../tables.hpp"

namespace strew::c {

inline signature signature_of(const strew_embedding_bags_call& call) {
  const strew_bags& bags = call.bags;
  return {form_of(bags), tables_in(bags).type, bags.ids.type, bags.reducer, call.how.policy};
}

template <strew_form Form, strew_type Value, strew_type Id, strew_reducer Reducer, strew_policy Policy = strew_par>
void run_embedding_bags(const strew_embedding_bags_call& call) {
  const auto& tables = held_tables<Value, Policy>("tables", call.bags.tables);
  const auto out = output<computed(Value)>("out", call.out);
  visit_bags<Form, Value, Id>(call.bags, [&](const auto&... bags) {
    embedding_bags(policy_of<Policy>(call.how), tables, bags..., out, reducer_of<Reducer>(call.how),
                   options_of(call.how));
  });
}

}  // namespace strew::c
