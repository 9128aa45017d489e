#pragma once

#include "attention.hpp"

namespace strew::c {

inline signature signature_of(const strew_attention_backward_call& call) {
  return {call.scores.score, call.scores.x.values.type, call.how.policy};
}

template <strew_score Score, strew_type Value, strew_policy Policy = strew_par>
void run_attention_backward(const strew_attention_backward_call& call) {
  const auto& graph = held<graph_type>("graph", call.graph);
  strew::attention_backward(policy_of<Policy>(call.how), scores_of<Score, Value, true>(graph, call.scores),
                            attended_values_of<Score, Value, true>(graph, call), graph.targets(),
                            attention_outputs_of<Value>(call), input<Value>("grad_out", call.grad_out));
}

}  // namespace strew::c
