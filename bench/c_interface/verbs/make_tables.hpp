#pragma once

#include <any>
#include <vector>

#include "arguments.hpp"
#include "registry.hpp"
#include "strew_bench.h"

struct strew_table_set {
  std::any inside;
  strew_type type;
};

namespace strew::c {

inline signature signature_of(const strew_make_tables_call& call) {
  require(call.count > 0 && call.views != nullptr, "views", "be given");
  return {call.views[0].type, call.how.policy};
}

template <strew_type Type>
auto table_of(const strew_array& array) {
  if constexpr (unpacked(Type) == Type) {
    return output<Type>("a table", array);
  } else {
    require(array.rank == 2 && array.type == Type, "a quantised table", "have rank 2, and the format of the others");
    const auto* bytes = static_cast<const std::uint8_t*>(array.data);
    if constexpr (Type == strew_quantized8) {
      return quantized8(bytes, array.extents[0], array.extents[1], scale_bias_first{});
    } else {
      return quantized4(bytes, array.extents[0], array.extents[1], scale_bias_first{});
    }
  }
}

template <strew_type Type>
const auto& tables_of(const char* name, const strew_table_set* tables) {
  using set = decltype(make_tables(par, std::vector{table_of<Type>({})}));
  const set* inside = tables ? std::any_cast<set>(&tables->inside) : nullptr;
  require(inside != nullptr, name, "be given, with the type that goes with the other arguments");
  return *inside;
}

template <strew_type Type, strew_policy Policy = strew_par>
void run_make_tables(const strew_make_tables_call& call) {
  std::vector<decltype(table_of<Type>({}))> views;
  for (std::int64_t k = 0; k < call.count; ++k) views.push_back(table_of<Type>(call.views[k]));
  *call.tables = new strew_table_set{make_tables(policy_of<Policy>(call.how), views), Type};
}

}  // namespace strew::c
