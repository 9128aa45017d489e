// The click model on a GPU.

#include <thrust/device_vector.h>

#include <iostream>

#include <strew/cuda.cuh>

#include "click_model.hpp"

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::cerr << "no CUDA device\n";
    return 1;
  }
  compare_losses<thrust::device_vector>(strew::cuda::par);
}
