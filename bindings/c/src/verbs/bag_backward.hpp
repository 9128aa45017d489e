#pragma once

#include "../reducers.hpp"
#include "../registry.hpp"

namespace strew::c {

template <strew_type Value, strew_table_gradient Gradient>
auto grad_table_of(const strew_bag_backward_call& call) {
  const auto rows = output_if<Gradient != strew_absent, Value>("grad_table", call.grad_table);
  if constexpr (Gradient == strew_compact) {
    return compact(output<strew_int64>("distinct_ids", call.distinct_ids), rows,
                   output<strew_int64>("count", call.count));
  } else {
    return rows;
  }
}

inline signature signature_of(const strew_bag_backward_call& call) {
  const strew_items& items = call.items;
  const int gradient = call.grad_table.rank == 0 ? strew_absent : call.count.rank > 0 ? strew_compact : strew_dense;
  return {items.form, items.values.type, items.ids.type, call.reducer, gradient, call.how.policy};
}

template <strew_form Form, strew_type Value, strew_type Id, strew_reducer Reducer, strew_table_gradient Gradient,
          strew_policy Policy = strew_par>
void run_bag_backward(const strew_bag_backward_call& call) {
  const auto policy = policy_of<Policy>(call.how);
  const auto table = input<Value>("table", call.items.values);
  const auto out = saved_of<Value, Reducer>(call.out);
  const auto grad_out = input<Value>("grad_out", call.grad_out.at[0]);
  const auto grad_table = grad_table_of<Value, Gradient>(call);
  const auto reducer = reducer_of<Reducer>(call.how);
  const options plain = options_of(call.how);
  const options asked = call.how.options & strew_scale_by_frequency ? plain.scale_by_frequency() : plain;

  const auto run = [&](const auto& ids, const auto& groups) {
    if constexpr (Form == strew_gathered) {
      embedding_bag_backward(policy, table, ids, groups, out, grad_out, grad_table, reducer, asked);
    } else {
      const auto weights = input<Value>("weights", call.items.weights);
      if (call.grad_weights.rank == 0) {
        embedding_bag_backward(policy, table, ids, weights, groups, out, grad_out, grad_table, none, reducer, asked);
      } else {
        const auto grad_weights = output<Value>("grad_weights", call.grad_weights);
        embedding_bag_backward(policy, table, ids, weights, groups, out, grad_out, grad_table, grad_weights, reducer,
                               asked);
      }
    }
  };
  const auto ids = input<Id>("ids", call.items.ids);
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    call.items.padding ? run(padded(ids, *call.items.padding), groups) : run(ids, groups);
  });
}

}  // namespace strew::c
