// Lets the vector kernels add to a partial result, which keeps a scalar state for each column.
#pragma once

#include "../../reducers/merging_output.hpp"
#include "../simd/short_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

#if STREW_DETAIL_SIMD

template <class Reducer>
inline constexpr bool moves_in_vectors<strided_batches<merging_output<Reducer>>> = true;

template <class Isa, int N, class Position, class Reducer, class Later>
STREW_DETAIL_INLINE void absorb(vector_lanes<Isa, N, Position> /*lanes*/, const merging_output<Reducer>& at,
                                int64_t column, const Later& later) {
  // A row's last vector may have moved back (see kernel_frame), and then repeats some columns of the one before.
  for (int64_t lane = -column & (N - 1); lane < N; ++lane) {
    const auto state = detail::map_parts<state_t<Reducer>>(one_of_lanes{lane}, later.state);
    *(at + lane) = unfinished_t<Reducer>::of(state, later.count);
  }
}

template <class Isa, int N, class Position, class Reducer, class Later>
STREW_DETAIL_INLINE void absorb(short_lanes<Isa, N, Position> /*lanes*/, const merging_output<Reducer>& at,
                                int64_t column, const Later& later) {
  for (int64_t k = 0; k < column + N / 2; ++k) {
    const auto state =
        detail::map_parts<state_t<Reducer>>(one_of_lanes{k < N / 2 ? k : k - column + N / 2}, later.state);
    *(at + (k - column)) = unfinished_t<Reducer>::of(state, later.count);
  }
}

#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
