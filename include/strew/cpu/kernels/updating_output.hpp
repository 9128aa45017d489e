// Lets the vector kernels write through an updating_output, whose rule takes one column at a time.
#pragma once

#include "../../reducers/unfinished.hpp"
#include "../../reducers/updating_output.hpp"
#include "../simd/short_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

#if STREW_DETAIL_SIMD

template <class... Types>
inline constexpr bool moves_in_vectors<strided_batches<updating_output<Types...>>> = true;

template <class Result, class Results>
STREW_DETAIL_INLINE Result result_in_lane(const Results& results, int64_t lane) {
  if constexpr (is_unfinished<Result>) {
    return Result::of(detail::map_parts<decltype(Result::state)>(one_of_lanes{lane}, results.state), results.count);
  } else {
    return cast<Result>(results[lane]);
  }
}

template <class Isa, int N, class Position, class T, class Result, class Rule, class Results>
STREW_DETAIL_INLINE void absorb(vector_lanes<Isa, N, Position> /*lanes*/, const updating_output<T, Result, Rule>& at,
                                int64_t column, const Results& results) {
  // A row's last vector may have moved back (see kernel_frame), and then repeats some columns of the one before.
  const int64_t repeated = -column & (N - 1);
  if (std::is_arithmetic_v<T> && repeated == 0) {  // A fixed count is vectorised even at -O2.
    for (int lane = 0; lane < N; ++lane) *(at + lane) = result_in_lane<Result>(results, lane);
  } else {
    for (int64_t lane = repeated; lane < N; ++lane) *(at + lane) = result_in_lane<Result>(results, lane);
  }
}

template <class Isa, int N, class Position, class T, class Result, class Rule, class Results>
STREW_DETAIL_INLINE void absorb(short_lanes<Isa, N, Position> /*lanes*/, const updating_output<T, Result, Rule>& at,
                                int64_t column, const Results& results) {
  for (int64_t k = 0; k < column + N / 2; ++k)
    *(at + (k - column)) = result_in_lane<Result>(results, k < N / 2 ? k : k - column + N / 2);
}

#endif

}  // namespace strew::detail::STREW_DETAIL_CPU
