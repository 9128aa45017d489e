#pragma once

#include "../graph_arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_score_edges_call& call) {
  return {call.scores.score, call.scores.x.values.type, call.how.policy};
}

template <strew_score Score, strew_type Value, strew_policy Policy = strew_par>
void run_score_edges(const strew_score_edges_call& call) {
  copy(policy_of<Policy>(call.how), scores_of<Score, Value>(held<graph_type>("graph", call.graph), call.scores),
       output<Value>("out", call.out));
}

}  // namespace strew::c
