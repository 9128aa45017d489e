// Lets a batch of a partial result take the kernels that its reducer takes in a plain call: packs, and atomics.
#pragma once

#include "../../reducers/merging_output.hpp"
#include "../runtime/lanes.cuh"
#include "atomic_forms.cuh"

namespace strew::detail::gpu {

template <class Reducer, class Start>
struct atomic_form<batch_of<Reducer, Start>> : atomic_form<Reducer> {};

template <class Reducer>
inline constexpr bool holds_addressable_numbers<strided_batches<merging_output<Reducer>>> = true;

template <int N, class Reducer, class Later>
STREW_DETAIL_INLINE void absorb(lanes<N> /*lanes*/, const merging_output<Reducer>& at, int64_t /*column*/,
                                const pack<Later, N>& later) {
#if defined(__CUDA_ARCH__)
#pragma unroll
#endif
  for (int k = 0; k < N; ++k) *(at + k) = cast<unfinished_t<Reducer>>(later.at[k]);
}

}  // namespace strew::detail::gpu
