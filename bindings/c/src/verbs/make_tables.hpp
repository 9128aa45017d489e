#pragma once

#include "../registry.hpp"
#include "../tables.hpp"

namespace strew::c {

inline signature signature_of(const strew_make_tables_call& call) {
  require(call.count > 0 && call.views != nullptr, "views", "be given");
  return {call.views[0].type, call.how.policy};
}

template <strew_type Type, strew_policy Policy = strew_par>
void run_make_tables(const strew_make_tables_call& call) {
  require(call.tables != nullptr, "tables", "be given");
  const auto tables = tables_of<Type, Policy>(call);
  *call.tables = new strew_table_set{{tables, tables.on_device}, Type};
}

}  // namespace strew::c
