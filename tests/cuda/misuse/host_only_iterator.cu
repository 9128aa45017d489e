// Stops at: calling a .*__host__ function.* from a __(device|global)__ function

#include <deque>
#include <strew/cuda.cuh>

void misuse(const std::deque<float>& items, const int* offsets, float* out) {
  strew::segment_csr(strew::cuda::par, items.begin(), items.end(), offsets, offsets + 3, out);
}
