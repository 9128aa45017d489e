// From a strew_reducer to strew's reducer, and to the arrays that go with it.
#pragma once

#include <cstddef>
#include <tuple>

#include "capi/arguments.hpp"

namespace strew::capi {

template <strew_reducer Reducer>
auto reducer_of(const strew_how& how) {
  const int correction = how.options & strew_population ? 0 : 1;
  // In the order of the enumeration.
  return std::get<Reducer>(std::make_tuple(sum{}, mean{}, max{}, argmax{}, min{}, argmin{}, prod{}, sqrt_n{}, first{},
                                           last{}, logsumexp{}, variance{correction}, stddev{correction},
                                           fuse(mean{}, min{}, max{}, stddev{correction})));
}

constexpr bool has_positions(strew_reducer reducer) { return reducer == strew_argmax || reducer == strew_argmin; }

template <strew_type Type, strew_reducer Reducer>
auto outputs_of(const strew_outputs& out) {
  const auto values = [&](std::size_t k) { return output<Type>("out", out.at[k]); };
  if constexpr (has_positions(Reducer)) {
    return outputs(values(0), output<strew_int64>("positions", out.at[1]));
  } else if constexpr (Reducer == strew_fused) {
    return outputs(values(0), values(1), values(2), values(3));
  } else {
    return values(0);
  }
}

}  // namespace strew::capi
