#include <strew/cuda.cuh>

#if defined(STREW_CUDA_SEPARATE_COMPILATION) && (defined(CUB_VERSION) || defined(THRUST_VERSION))
#error "With strew::cuda_compiled, a user's file must include neither CUB nor Thrust."
#endif

void add_up(strew::view<const int> lengths, strew::view<int> offsets) {
  strew::offsets_from_lengths(strew::cuda::par, lengths, offsets);
}

int main() {}
