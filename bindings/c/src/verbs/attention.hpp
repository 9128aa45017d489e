#pragma once

#include "../graph_arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_attention_call& call) {
  return {call.scores.score, call.scores.x.values.type, call.how.policy};
}

// The result, and the statistics that its gradient reads.
template <strew_type Value, class Call>
auto attention_outputs_of(const Call& call) {
  return outputs(output<Value>("out", call.out), output<computed(Value)>("stats", call.stats));
}

template <strew_score Score, strew_type Value, strew_policy Policy = strew_par>
void run_attention(const strew_attention_call& call) {
  const auto& graph = held<graph_type>("graph", call.graph);
  strew::attention(policy_of<Policy>(call.how), scores_of<Score, Value>(graph, call.scores),
                   attended_values_of<Score, Value>(graph, call), graph.targets(), attention_outputs_of<Value>(call));
}

}  // namespace strew::c
