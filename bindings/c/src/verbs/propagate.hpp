#pragma once

#include "../graph_arguments.hpp"
#include "../reducers.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_propagate_call& call) {
  return {call.messages.message, call.messages.x.values.type, call.reducer, call.how.policy};
}

template <strew_message Message, strew_type Value, strew_reducer Reducer, strew_policy Policy = strew_par>
void run_propagate(const strew_propagate_call& call) {
  const auto& graph = held<graph_type>("graph", call.graph);
  strew::reduce(policy_of<Policy>(call.how), messages_of<Message, Value>(graph, call.messages), graph.targets(),
                outputs_of<Value, Reducer>(call.out), reducer_of<Reducer>(call.how), options_of(call.how));
}

}  // namespace strew::c
