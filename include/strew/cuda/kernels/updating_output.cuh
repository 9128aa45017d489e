// Lets a reduction into an updating_output take the kernels that it takes in a plain call: packs, and atomics.
#pragma once

#include "../../reducers/unfinished.hpp"
#include "../runtime/lanes.cuh"
#include "atomic_forms.cuh"

namespace strew::detail::gpu {

template <class Reducer, class Start>
struct atomic_form<batch_of<Reducer, Start>> : atomic_form<Reducer> {};

template <class... Types>
inline constexpr bool holds_addressable_numbers<strided_batches<updating_output<Types...>>> = true;

template <int N, class T, class Result, class Rule, class Given>
STREW_DETAIL_INLINE void absorb(lanes<N> /*lanes*/, const updating_output<T, Result, Rule>& at, int64_t /*column*/,
                                [[maybe_unused]] const pack<Given, N>& results) {
#if defined(__CUDA_ARCH__)
  if constexpr (is_number<T>) {
    pack<T, N> values = lanes<N>::load(at.kept, 0, 1);
#pragma unroll
    for (int k = 0; k < N; ++k) values.at[k] = at.updated(values.at[k], cast<Result>(results.at[k]));
    lanes<N>::store(at.kept, 0, 1, values);
  } else {
#pragma unroll
    for (int k = 0; k < N; ++k) *(at + k) = cast<Result>(results.at[k]);
  }
#else
  static_cast<void>(at);
#endif
}

}  // namespace strew::detail::gpu
