// Stops at: a CPU policy cannot reach device memory

#include <thrust/device_vector.h>

#include <strew/cuda.cuh>

void misuse(const thrust::device_vector<float>& items, const int* ids, float* out) {
  strew::scatter(strew::par, items.begin(), items.end(), ids, out, out + 2);
}
