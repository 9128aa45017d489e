#pragma once

#include "../graph_arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_score_edges_call& call) {
  return {call.scores.score, call.scores.x.values.type, call.how.policy};
}

// For all but narrow heads, dot is about twice as fast as a copy of scores_of().
template <strew_score Score, strew_type Value, strew_policy Policy = strew_par>
void run_score_edges(const strew_score_edges_call& call) {
  const auto policy = policy_of<Policy>(call.how);
  const auto out = output<Value>("out", call.out);
  const auto [x, y, factor] = score_operands_of<Value>(held<graph_type>("graph", call.graph), call.scores);
  if constexpr (Score == strew_dot_score) {
    dot(policy, x, y * factor, out);
  } else if constexpr (Score == strew_gat_score) {
    copy(policy, leaky_relu(x + y, factor), out);
  } else {
    dot(policy, input<Value>("a", call.scores.a.values), leaky_relu(x + y, factor), out);
  }
}

}  // namespace strew::c
