// Stops at: this __device__ lambda must state its result

#include <strew/cuda.cuh>

void misuse(strew::view<int> items, strew::view<float> out) {
  const auto halves = strew::transformed([] __device__(int x) { return 0.5F * x; }, items);
  strew::reduce(strew::cuda::par, halves, strew::by_size(2), out);
}
