// Stops at: calling a __host__ function.*derivative.* from a __(device|global)__ function

#include <strew/cuda.cuh>

struct total {
  STREW_HOST_DEVICE float identity() const { return 0; }
  STREW_HOST_DEVICE float lift(float value, std::int64_t) const { return value; }
  STREW_HOST_DEVICE float combine(float a, float b) const { return a + b; }
  STREW_HOST_DEVICE float finish(float state, std::int64_t) const { return state; }
  float derivative(float, std::int64_t, float, std::int64_t) const { return 1; }
};

void misuse(strew::view<float> items, strew::view<float> grad_out, strew::view<float> grad_items) {
  strew::reduce_backward(strew::cuda::par, items, strew::by_size(2), strew::none, grad_out, grad_items, total{});
}
