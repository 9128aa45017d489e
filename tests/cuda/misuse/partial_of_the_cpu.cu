// Stops at: a partial result works only on the back end that made it

#include <strew/cuda.cuh>

void misuse(strew::view<float> out) {
  strew::finish(strew::cuda::par, strew::make_partial<float>(strew::seq, {1}), out);
}
