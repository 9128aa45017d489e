// From the C description of a reduction to the call of strew, for one choice of types and reducer.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <strew/strew.hpp>
#include <tuple>

#include "capi/registry.hpp"

namespace strew::capi {

// In the order of the enumerations.
template <strew_type Type>
using type_of = std::tuple_element_t<Type, std::tuple<float, double, half, bfloat16, std::int32_t, std::int64_t>>;

template <strew_reducer Reducer>
using reducer_of =
    std::tuple_element_t<Reducer, std::tuple<decltype(sum{}), decltype(mean{}), decltype(max{}), decltype(argmax{})>>;

template <class T>
auto matrix(void* data, const strew_array& shape) {
  return view(static_cast<T*>(data), {shape.rows, shape.width});
}

template <strew_type Value, strew_type Id, strew_reducer Reducer>
void run(const strew_reduction& call) {
  const auto policy = par.threads(call.threads);
  const auto items = matrix<const type_of<Value>>(call.items.data, call.items);
  const auto ids = view(static_cast<const type_of<Id>*>(call.groups.data), {call.groups.rows});
  const auto out = [&] {
    const auto values = matrix<type_of<Value>>(call.out.data, call.out);
    if constexpr (Reducer == strew_argmax) {
      return outputs(values, matrix<std::int64_t>(call.positions, call.out));
    } else {
      return values;
    }
  }();

  switch (call.grouping) {
    case strew_by_index: return scatter(policy, items, ids, out, reducer_of<Reducer>{});
    case strew_by_sorted_index: return segment_coo(policy, items, ids, out, reducer_of<Reducer>{});
    case strew_by_offsets: return segment_csr(policy, items, ids, out, reducer_of<Reducer>{});
    default: throw std::invalid_argument("grouping is not a strew_grouping");
  }
}

template <strew_type Value, strew_type Id, strew_reducer Reducer>
inline constexpr kernel kernel_for{Value, Id, Reducer, run<Value, Id, Reducer>};

}  // namespace strew::capi
