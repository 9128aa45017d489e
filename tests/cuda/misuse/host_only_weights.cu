// Stops at: calling a .*__host__ function.*operator.* from a __(device|global)__ function

#include <strew/cuda.cuh>

struct twice {
  float operator()(float x) const { return 2 * x; }
};

void misuse(strew::view<float> items, strew::view<float> out) {
  strew::dot(strew::cuda::par, strew::weighted(items, strew::transformed(twice{}, items)), items, out);
}
