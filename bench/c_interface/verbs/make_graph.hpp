#pragma once

#include "arguments.hpp"
#include "registry.hpp"
#include "strew_bench.h"

struct strew_sorted_graph {
  strew::graph<strew::plan> inside;
};

namespace strew::c {

inline signature signature_of(const strew_make_graph_call& call) { return {call.source.type, call.how.policy}; }

template <strew_type Id, strew_policy Policy = strew_par>
void run_make_graph(const strew_make_graph_call& call) {
  *call.graph =
      new strew_sorted_graph{make_graph(policy_of<Policy>(call.how), input<Id>("source", call.source),
                                        input<Id>("target", call.target), call.source_count, call.target_count)};
}

}  // namespace strew::c
