// Stops at: calling a __host__ function.*lift.* from a __(device|global)__ function

#include <strew/cuda.cuh>

struct total {
  STREW_HOST_DEVICE float identity() const { return 0; }
  float lift(float value, std::int64_t) const { return value; }
  STREW_HOST_DEVICE float combine(float a, float b) const { return a + b; }
  STREW_HOST_DEVICE float finish(float state, std::int64_t) const { return state; }
};

void misuse(strew::view<float> items) {
  auto so_far = strew::make_partial<float>(strew::cuda::par, {1}, total{});
  strew::accumulate(strew::cuda::par, items, strew::by_size(2), so_far);
}
