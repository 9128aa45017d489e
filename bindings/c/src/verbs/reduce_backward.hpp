#pragma once

#include "../reducers.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_reduce_backward_call& call) {
  const int history = call.old.rank > 0 ? strew_old : strew_fresh;
  return {call.items.type, id_type(call.groups.ids), call.reducer, history, call.how.policy};
}

template <strew_type Value, strew_type Id, strew_reducer Reducer, strew_history History,
          strew_policy Policy = strew_par>
void run_reduce_backward(const strew_reduce_backward_call& call) {
  const auto run = [&](const auto& out, const auto& gradients) {
    visit_groups<Id>(call.groups, [&](const auto& groups) {
      reduce_backward(policy_of<Policy>(call.how), input<Value>("items", call.items), groups, out,
                      input<Value>("grad_out", call.grad_out.at[0]), gradients, reducer_of<Reducer>(call.how),
                      options_of(call.how));
    });
  };
  const auto grad_items = output<Value>("grad_items", call.grad_items);
  if constexpr (History == strew_old) {
    run(with_old(outputs_of<Value, Reducer>(call.out), input<Value>("old", call.old)),
        outputs(grad_items, output<Value>("grad_old", call.grad_old)));
  } else {
    run(saved_of<Value, Reducer>(call.out), grad_items);
  }
}

}  // namespace strew::c
