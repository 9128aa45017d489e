// Stops at: a CUDA policy cannot use a CPU's plan

#include <strew/cuda.cuh>

void misuse(strew::view<float> items, const strew::plan& plan, strew::view<float> out) {
  strew::reduce(strew::cuda::par, items, plan, out);
}
