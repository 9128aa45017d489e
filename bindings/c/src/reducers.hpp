// From a strew_reducer to strew's reducer, and to the arrays that go with it.
#pragma once

#include <tuple>

#include "arguments.hpp"

namespace strew::c {

template <strew_reducer Reducer>
auto reducer_of(const strew_how& how) {
  const int correction = how.options & strew_population ? 0 : 1;
  // In the order of the enumeration.
  return std::get<Reducer>(std::make_tuple(sum{}, mean{}, max{}, argmax{}, min{}, argmin{}, prod{}, sqrt_n{}, first{},
                                           last{}, logsumexp{}, variance{correction}, stddev{correction}));
}

constexpr bool has_positions(strew_reducer reducer) { return reducer == strew_argmax || reducer == strew_argmin; }

template <strew_type Type, strew_reducer Reducer>
auto outputs_of(const strew_outputs& out) {
  const auto values = output<Type>("out", out.at[0]);
  if constexpr (has_positions(Reducer)) {
    return outputs(values, output<strew_int64>("positions", out.at[1]));
  } else {
    return values;
  }
}

// The forward results that the reducer's gradient reads.
template <strew_type Type, strew_reducer Reducer>
auto saved_of(const strew_outputs& out) {
  if constexpr (has_positions(Reducer) || Reducer == strew_logsumexp) {
    return outputs_of<Type, Reducer>(out);
  } else {
    return none;
  }
}

}  // namespace strew::c
