#pragma once

#include "../graph_arguments.hpp"
#include "../reducers.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_propagate_statistics_call& call) {
  return {call.messages.message, call.messages.x.values.type, call.how.policy};
}

template <strew_message Message, strew_type Value, strew_policy Policy = strew_par>
void run_propagate_statistics(const strew_propagate_statistics_call& call) {
  const auto& graph = held<graph_type>("graph", call.graph);
  const auto out = outputs(output<Value>("sum", call.sum), output<Value>("min", call.min),
                           output<Value>("max", call.max), output<Value>("variance", call.variance));
  strew::reduce(policy_of<Policy>(call.how), messages_of<Message, Value>(graph, call.messages), graph.targets(), out,
                fuse(sum{}, min{}, max{}, reducer_of<strew_variance>(call.how)), options_of(call.how));
}

}  // namespace strew::c
