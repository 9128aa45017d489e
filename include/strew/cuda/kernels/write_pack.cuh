// Lets the writer finish the states of neighbouring columns together, with one store for each output.
#pragma once

#include "../../reducers/writer.hpp"
#include "../runtime/lanes.cuh"

namespace strew::detail::gpu {

template <class Reducer, int N, class Out, class Indices = typename Out::each_output>
struct columnwise;

/// Applies a reducer to each column of a pack. It has only the members that a writer calls.
template <class Reducer, int N, class... Outputs, size_t... I>
struct columnwise<Reducer, N, writer<Outputs...>, std::index_sequence<I...>> : reducer_traits {
  using olds = tuple<pack<typename Outputs::value_type, N>...>;
  using state = pack<state_t<Reducer>, N>;
  static constexpr unsigned position_outputs = traits_of<Reducer>::position_outputs;
  static constexpr bool resumes_all_outputs = true;  // Loads that go unused compile to nothing.
  static constexpr bool resumes = can_resume<Reducer, plain_t<decltype(detail::at<0>(std::declval<olds>()).at[0])>>();

  const Reducer& reducer;

  STREW_DETAIL_DEVICE state identity() const { return state(reducer.identity()); }

  STREW_DETAIL_DEVICE state resume(const olds& old) const {
    return gpu::make_pack<N>([&](int k) {
      if constexpr (traits_of<Reducer>::resumes_all_outputs) {
        return detail::resume(reducer, detail::tuple_of(detail::at<I>(old).at[k]...));
      } else {
        return detail::resume(reducer, detail::at<0>(old).at[k]);
      }
    });
  }

  STREW_DETAIL_DEVICE state combine(const state& a, const state& b) const {
    return gpu::make_pack<N>([&](int k) -> state_t<Reducer> { return reducer.combine(a.at[k], b.at[k]); });
  }

  /// A pack for each output.
  STREW_DETAIL_DEVICE auto finish(const state& all, int64_t count) const {
    const auto results = gpu::make_pack<N>([&](int k) { return reducer.finish(all.at[k], count); });
    return detail::tuple_of(part_of<I>(results)...);
  }

 private:
  template <size_t Output>
  STREW_DETAIL_DEVICE static auto part_of(const pack<result_t<Reducer>, N>& results) {
    return gpu::make_pack<N>([&](int k) { return detail::part<Output, sizeof...(I)>(results.at[k]); });
  }
};

template <class Position, int N>
STREW_DETAIL_DEVICE pack<Position, N> position_or(const pack<Position, N>& positions, int64_t none) {
  return gpu::make_pack<N>([&](int k) { return detail::position_or(positions.at[k], none); });
}

template <class Out, class Reducer, class State, int N>
STREW_DETAIL_DEVICE void write_pack(const Out& out, const Reducer& reducer, const pack<State, N>& states, int64_t items,
                                    int64_t group, int64_t column) {
  if constexpr (N == 1) {
    out.write(reducer, states.at[0], items, group, column);
  } else {
    out.template write<lanes<N>>(columnwise<Reducer, N, Out>{{}, reducer}, states, items, group, column);
  }
}

}  // namespace strew::detail::gpu
