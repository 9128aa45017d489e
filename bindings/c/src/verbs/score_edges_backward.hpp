#pragma once

#include "../graph_arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_score_edges_backward_call& call) {
  return {call.scores.score, call.scores.x.values.type, call.how.policy};
}

template <strew_score Score, strew_type Value, strew_policy Policy = strew_par>
void run_score_edges_backward(const strew_score_edges_backward_call& call) {
  reduce_backward(policy_of<Policy>(call.how),
                  scores_of<Score, Value, true>(held<graph_type>("graph", call.graph), call.scores), by_size(1), none,
                  input<Value>("grad_out", call.grad_out), none);
}

}  // namespace strew::c
