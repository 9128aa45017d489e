#pragma once

#include "graph_arguments.hpp"
#include "registry.hpp"
#include "strew_bench.h"

namespace strew::c {

inline signature signature_of(const strew_layer_call& call) { return {call.layer, call.out.type, call.how.policy}; }

// Each layer as a user writes it: one expression, for both directions.
template <strew_layer_kind Layer, strew_type Value, strew_policy Policy>
class layer_step {
 public:
  explicit layer_step(const strew_layer_call& call) : call_(call) {}

  void run() const {
    const auto& graph = held<graph_type>("graph", call_.graph);
    const auto s = graph.sources();
    const auto t = graph.targets();
    const auto x = gathered(operand(0), s);
    if constexpr (Layer == strew_graph_sum) {
      add_up(x, t);
    } else if constexpr (Layer == strew_gine) {
      add_up(relu(x + operand(1)), t);
    } else if constexpr (Layer == strew_schnet) {
      add_up(weighted(x * operand(1), operand(2)), t);
    } else if constexpr (Layer == strew_gat) {
      attend(leaky_relu(gathered(operand(1), s) + expanded(operand(2), t), factor_), x, t);
    } else if constexpr (Layer == strew_gatv2) {
      attend(row_sum(operand(2) * leaky_relu(x + expanded(operand(1), t), factor_)), x, t);
    } else {
      static_assert(Layer == strew_transformer);
      attend(row_sum(gathered(operand(1), s) * expanded(operand(2), t)) * factor_, x, t);
    }
  }

 private:
  auto operand(int k) const {
    return tracked(input<Value>("an operand", call_.operands[k]), output<Value>("a gradient", call_.gradients[k]));
  }
  auto out() const { return output<Value>("out", call_.out); }
  auto grad_out() const { return input<Value>("grad_out", call_.grad_out); }
  bool wants_gradients() const { return call_.grad_out.rank > 0; }

  template <class Messages, class Targets>
  void add_up(const Messages& messages, const Targets& targets) const {
    const auto policy = policy_of<Policy>(call_.how);
    strew::reduce(policy, messages, targets, out());
    if (wants_gradients()) strew::reduce_backward(policy, messages, targets, none, grad_out(), none);
  }

  template <class Scores, class Values, class Targets>
  void attend(const Scores& scores, const Values& values, const Targets& targets) const {
    const auto policy = policy_of<Policy>(call_.how);
    const auto results = outputs(out(), output<Value>("stats", call_.stats));
    strew::attention(policy, scores, values, targets, results);
    if (wants_gradients()) strew::attention_backward(policy, scores, values, targets, results, grad_out());
  }

  const strew_layer_call& call_;
  type_of<Value> factor_ = static_cast<type_of<Value>>(call_.factor);
};

template <strew_layer_kind Layer, strew_type Value, strew_policy Policy = strew_par>
void run_layer(const strew_layer_call& call) {
  layer_step<Layer, Value, Policy>(call).run();
}

}  // namespace strew::c
