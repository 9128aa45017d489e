// The embedding layer on a GPU.

#include <thrust/device_vector.h>

#include <iostream>

#include <strew/cuda.cuh>

#include "embedding_layer.hpp"

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::cerr << "no CUDA device\n";
    return 1;
  }
  run_layer<thrust::device_vector>(strew::cuda::par);
}
