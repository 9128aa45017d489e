// Stops at: calling a __host__ function.*finish.* from a __(device|global)__ function

#include <strew/cuda.cuh>

struct total {
  STREW_HOST_DEVICE float identity() const { return 0; }
  STREW_HOST_DEVICE float lift(float value, std::int64_t) const { return value; }
  STREW_HOST_DEVICE float combine(float a, float b) const { return a + b; }
  float finish(float state, std::int64_t) const { return state; }
};

void misuse(strew::view<float> items, strew::view<float> a, strew::view<float> b) {
  strew::reduce(strew::cuda::par, items, strew::by_size(2), strew::outputs(a, b),
                strew::fuse(strew::max{}, strew::if_empty(total{}, 1)));
}
