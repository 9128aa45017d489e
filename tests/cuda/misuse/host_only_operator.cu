// Stops at: calling a .*__host__ function.*operator.* from a __(device|global)__ function

#include <strew/cuda.cuh>

struct add {
  constexpr float operator()(float a, float b) const { return a + b; }
};

void misuse(strew::view<float> items, strew::view<float> out) {
  strew::reduce(strew::cuda::par, items, strew::by_size(2), out, strew::monoid(add{}, 0));
}
