#pragma once

#include "../graph_arguments.hpp"
#include "../reducers.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_propagate_backward_call& call) {
  const int wanted = call.messages.y.gradient.rank > 0 ? strew_of_x_and_y : strew_of_x;
  return {call.messages.message, call.messages.x.values.type, call.reducer, wanted, call.how.policy};
}

template <strew_message Message, strew_type Value, strew_reducer Reducer, strew_gradients Wanted,
          strew_policy Policy = strew_par>
void run_propagate_backward(const strew_propagate_backward_call& call) {
  const auto& graph = held<graph_type>("graph", call.graph);
  const auto messages = messages_of<Message, Value, true, Wanted == strew_of_x_and_y>(graph, call.messages);
  const auto grad_out = input<Value>("grad_out", call.grad_out);
  const auto saved = [&] {
    if constexpr (Reducer == strew_min || Reducer == strew_max) {
      // Without strew_include_self they are not read, so any array of their shape spares a second kernel.
      return with_old(none, call.how.options & strew_include_self ? input<Value>("old", call.old) : grad_out);
    } else {
      return none;
    }
  };
  reduce_backward(policy_of<Policy>(call.how), messages, graph.targets(), saved(), grad_out, none,
                  reducer_of<Reducer>(call.how), options_of(call.how));
}

}  // namespace strew::c
