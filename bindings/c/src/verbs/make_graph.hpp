#pragma once

#include "../graph_arguments.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_make_graph_call& call) { return {call.source.type, call.how.policy}; }

template <strew_type Id, strew_policy Policy = strew_par>
void run_make_graph(const strew_make_graph_call& call) {
  require(call.graph != nullptr, "graph", "be given");
  const auto policy = policy_of<Policy>(call.how);
  const auto made = make_graph(policy, input<Id>("source", call.source), input<Id>("target", call.target),
                               call.source_count, call.target_count);
  if (call.order.rank > 0) copy(policy, made.order(), output<strew_int64>("order", call.order));
  *call.graph = new_handle<strew_graph>(made);
}

}  // namespace strew::c
