#pragma once

#include "capi/arguments.hpp"

namespace strew::capi {

template <strew_form Form, strew_type Value, strew_type Id, strew_reducer Reducer>
void run_reduce(const strew_reduce_call& call) {
  const auto items = items_of<Form, Value, Id>(call.items);
  const auto out = outputs_of<unpacked(Value), Reducer>(call.out, call.positions);
  visit_groups<Id>(call.groups, [&](const auto& groups) {
    strew::reduce(par.threads(call.threads), items, groups, out, reducer_of<Reducer>{});
  });
}

}  // namespace strew::capi
