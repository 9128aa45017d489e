// From a strew_table_set and strew_bags to strew's arguments.
#pragma once

#include <vector>

#include "arguments.hpp"

struct strew_table_set : strew::c::handle {
  strew_type type;
};

namespace strew::c {

template <strew_type Type>
auto table_of(const strew_array& array) {
  if constexpr (code_bits(Type) > 0) {
    return values_of<Type>(array);
  } else {
    return output<Type>("a table", array);
  }
}

template <strew_type Type, strew_policy Policy>
auto tables_of(const strew_make_tables_call& call) {
  std::vector<decltype(table_of<Type>({}))> views;
  for (std::int64_t k = 0; k < call.count; ++k) views.push_back(table_of<Type>(call.views[k]));
  return make_tables(policy_of<Policy>(call.how), views);
}

template <strew_type Type, strew_policy Policy>
const auto& held_tables(const char* name, const strew_table_set* tables) {
  return held<decltype(tables_of<Type, Policy>({}))>(name, tables);
}

inline const strew_table_set& tables_in(const strew_bags& bags) {
  require(bags.tables != nullptr, "tables", "be given");
  return *bags.tables;
}

inline strew_form form_of(const strew_bags& bags) {
  return bags.weights.rank > 0 ? strew_weighted_gathered : strew_gathered;
}

// Calls f(ids, groups), or f(ids, weights, groups).
template <strew_form Form, strew_type Value, strew_type Id, class F>
void visit_bags(const strew_bags& bags, const F& f) {
  const auto ids = input<Id>("ids", bags.ids);
  const auto groups = by_offsets(input<Id>("offsets", bags.offsets));
  const auto with = [&](const auto& its_ids) {
    if constexpr (Form == strew_weighted_gathered) {
      f(its_ids, input<computed(Value)>("weights", bags.weights), groups);
    } else {
      static_assert(Form == strew_gathered, "strew: the form of bags is gathered or weighted_gathered.");
      f(its_ids, groups);
    }
  };
  bags.padding ? with(padded(ids, *bags.padding)) : with(ids);
}

}  // namespace strew::c
