// Finishes the states of neighbouring columns, and writes them together.
#pragma once

#include "../reducers/writer.hpp"
#include "lanes.cuh"

namespace strew::detail::gpu {

template <size_t I, class Lanes, class Reducer, class Out, class Results>
STREW_DETAIL_DEVICE void store_output(const Out& out, const Results& results, int64_t group, int64_t column) {
  const auto& rows = detail::at<I>(out.outputs);
  using value = typename plain_t<decltype(rows)>::value_type;
  pack<value, Lanes::count> values;
#pragma unroll
  for (int k = 0; k < Lanes::count; ++k) {
    values.at[k] = cast<value>(out.template output_value<I, Reducer>(results.at[k]));
  }
  rows[group].template store<Lanes>(column, values);
}

template <class Lanes, class Reducer, class Out, class Results, size_t... I>
STREW_DETAIL_DEVICE void store_outputs(const Out& out, const Results& results, int64_t group, int64_t column,
                                       std::index_sequence<I...> /*outputs*/) {
  (gpu::store_output<I, Lanes, Reducer>(out, results, group, column), ...);
}

/// writer::write for a pack of states, with one store for each output.
template <class Out, class Reducer, class State, int N>
STREW_DETAIL_DEVICE void write_pack(const Out& out, const Reducer& reducer, pack<State, N> states, int64_t items,
                                    int64_t group, int64_t column) {
  if constexpr (N == 1) {
    out.write(reducer, states.at[0], items, group, column);
  } else if (items == 0 && out.rules.keep_empty) {
#pragma unroll
    for (int k = 0; k < N; ++k) out.write(reducer, states.at[k], 0, group, column + k);
  } else {
    const auto& first = detail::at<0>(out.outputs);
    if constexpr (can_resume<Reducer, typename plain_t<decltype(first)>::value_type>()) {
      if (out.rules.include_self) {
        const auto old = first[group].template load<lanes<N>>(column);
#pragma unroll
        for (int k = 0; k < N; ++k) states.at[k] = reducer.combine(detail::resume(reducer, old.at[k]), states.at[k]);
        ++items;
      }
    }
    pack<result_t<Reducer>, N> results;
#pragma unroll
    for (int k = 0; k < N; ++k) results.at[k] = reducer.finish(states.at[k], items);
    gpu::store_outputs<lanes<N>, Reducer>(out, results, group, column, typename Out::each_output{});
  }
}

}  // namespace strew::detail::gpu
