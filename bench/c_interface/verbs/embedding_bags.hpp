#pragma once

#include "verbs/make_tables.hpp"

namespace strew::c {

inline signature signature_of(const strew_embedding_bags_call& call) {
  require(call.tables != nullptr, "tables", "be given");
  return {call.tables->type, call.ids.type, call.how.policy};
}

template <strew_type Type, strew_type Id, strew_policy Policy = strew_par>
void run_embedding_bags(const strew_embedding_bags_call& call) {
  embedding_bags(policy_of<Policy>(call.how), tables_of<Type>("tables", call.tables), input<Id>("ids", call.ids),
                 by_offsets(input<Id>("offsets", call.offsets)), output<unpacked(Type)>("out", call.out),
                 options_of(call.how));
}

}  // namespace strew::c
