// Stops at: calling a .*__host__ function.*operator.* from a __(device|global)__ function

#include <strew/cuda.cuh>

struct twice {
  float operator()(float x) const { return 2 * x; }
};

void misuse(strew::view<float> items, strew::view<float> out) {
  strew::reduce(strew::cuda::par, strew::transformed(twice{}, items), strew::by_size(2), out);
}
