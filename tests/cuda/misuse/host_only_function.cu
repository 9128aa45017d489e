// Stops at: calling a .*__host__ function.*operator.* from a __(device|global)__ function

#include <strew/cuda.cuh>

void misuse(strew::view<float> items, strew::view<float> out) {
  strew::reduce(strew::cuda::par, strew::transformed([](float x) { return 2 * x; }, items), strew::by_size(2), out);
}
