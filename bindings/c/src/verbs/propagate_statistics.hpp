#pragma once

#include "../graph_arguments.hpp"
#include "../reducers.hpp"
#include "../registry.hpp"

namespace strew::c {

inline signature signature_of(const strew_propagate_statistics_call& call) {
  const int wanted = call.variance.rank > 0 ? strew_with_variance : strew_without_variance;
  return {call.messages.message, call.messages.x.values.type, wanted, call.how.policy};
}

template <strew_message Message, strew_type Value, strew_statistics Wanted, strew_policy Policy = strew_par>
void run_propagate_statistics(const strew_propagate_statistics_call& call) {
  const auto& graph = held<graph_type>("graph", call.graph);
  const auto reduce_by = [&](const auto& reducer, const auto&... more) {
    const auto out = outputs(output<Value>("sum", call.sum), output<Value>("min", call.min),
                             output<Value>("max", call.max), more...);
    strew::reduce(policy_of<Policy>(call.how), messages_of<Message, Value>(graph, call.messages), graph.targets(), out,
                  reducer, options_of(call.how));
  };
  if constexpr (Wanted == strew_with_variance) {
    reduce_by(fuse(sum{}, min{}, max{}, reducer_of<strew_variance>(call.how)),
              output<Value>("variance", call.variance));
  } else {
    reduce_by(fuse(sum{}, min{}, max{}));
  }
}

}  // namespace strew::c
