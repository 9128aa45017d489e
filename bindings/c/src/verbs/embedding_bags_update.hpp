// One kernel has all rules and reducers, with and without weights, since they share the loops that take long to
// compile.
#pragma once

#include "../registry.hpp"
#include "../tables.hpp"

namespace strew::c {

inline signature signature_of(const strew_embedding_bags_update_call& call) {
  return {tables_in(call.bags).type, call.bags.ids.type, call.how.policy};
}

template <strew_type State, strew_policy Policy, class F>
void visit_optimizer(const strew_optimizer& given, const F& f) {
  const auto state = [&](int k) { return held_tables<State, Policy>("an optimiser's state", given.states[k]); };
  const auto by = [&](const auto& rule) {
    const auto optimizer = rule.weight_decay(given.weight_decay).seed(given.seed);
    f(given.step == 0 ? optimizer : optimizer.step(given.step));
  };
  switch (given.rule) {
    case strew_sgd: return by(sgd(given.rate));
    case strew_adagrad: return by(adagrad(state(0), given.rate, given.epsilon));
    case strew_rowwise_adagrad: return by(rowwise_adagrad(state(0), given.rate, given.epsilon));
    case strew_adam:
      return by(adam(state(0), state(1), given.step, given.rate, given.beta1, given.beta2, given.epsilon));
    default: throw std::invalid_argument("rule is not a strew_rule");
  }
}

template <strew_type Value, strew_type Id, strew_policy Policy = strew_par>
void run_embedding_bags_update(const strew_embedding_bags_update_call& call) {
  const auto& tables = held_tables<Value, Policy>("tables", call.bags.tables);
  const auto grad_out = input<computed(Value)>("grad_out", call.grad_out);
  const auto update = [&](const auto&... bags) {
    visit_optimizer<computed(Value), Policy>(call.optimizer, [&](const auto& optimizer) {
      const auto by = [&](const auto& reducer) {
        embedding_bags_update(policy_of<Policy>(call.how), tables, bags..., grad_out, optimizer, reducer,
                              options_of(call.how));
      };
      switch (call.bags.reducer) {
        case strew_sum: return by(sum{});
        case strew_mean: return by(mean{});
        case strew_sqrt_n: return by(sqrt_n{});
        default: throw std::invalid_argument("an update's reducer must be strew_sum, strew_mean or strew_sqrt_n");
      }
    });
  };
  if (form_of(call.bags) == strew_gathered) return visit_bags<strew_gathered, Value, Id>(call.bags, update);
  visit_bags<strew_weighted_gathered, Value, Id>(call.bags, update);
}

}  // namespace strew::c
