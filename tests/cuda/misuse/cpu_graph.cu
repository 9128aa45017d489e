// Stops at: a CUDA policy cannot use a CPU's plan

#include <strew/cuda.cuh>

void misuse(strew::view<float> x, strew::view<float> weights, const strew::graph<strew::plan>& graph,
            strew::view<float> out) {
  strew::copy(strew::cuda::par, strew::weighted(strew::gathered(x, graph.sources()), weights), out);
}
