#pragma once

#include "verbs/make_tables.hpp"

namespace strew::c {

inline signature signature_of(const strew_embedding_bags_update_call& call) {
  return {call.optimizer, call.grad_out.type, call.ids.type, call.how.policy};
}

template <strew_optimizer Optimizer, strew_type Type, strew_type Id, strew_policy Policy = strew_par>
void run_embedding_bags_update(const strew_embedding_bags_update_call& call) {
  const auto optimizer = [&] {
    const auto& sums = tables_of<Type>("sums", call.sums);
    if constexpr (Optimizer == strew_adagrad) {
      return adagrad(sums, call.rate, call.epsilon);
    } else {
      return rowwise_adagrad(sums, call.rate, call.epsilon);
    }
  };
  embedding_bags_update(policy_of<Policy>(call.how), tables_of<Type>("tables", call.tables), input<Id>("ids", call.ids),
                        by_offsets(input<Id>("offsets", call.offsets)), input<Type>("grad_out", call.grad_out),
                        optimizer(), options_of(call.how));
}

}  // namespace strew::c
