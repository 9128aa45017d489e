// Calls each build of sum.cu that the device can run.

#include <algorithm>
#include <cstdio>
#include <initializer_list>
#include <strew/cuda/status.cuh>

using sum_function = void(strew::view<float>, strew::view<int>, strew::view<float>, strew::cuda::status&);
sum_function sum_75, sum_90;

namespace {

template <class T>
strew::view<T> managed(std::initializer_list<T> values) {
  T* memory = nullptr;
  cudaMallocManaged(&memory, values.size() * sizeof(T));
  const strew::view<T> array(memory, {values.size()});  // Throws if there is no memory
  std::copy(values.begin(), values.end(), memory);
  return array;
}

bool works(sum_function& sum) {
  strew::cuda::status status;
  const auto out = managed({-1.0F, -1.0F});
  sum(managed({1.0F, 2.0F, 4.0F}), managed({0, 2, 3}), out, status);
  return status.ok() && out.data()[0] == 3 && out.data()[1] == 4;
}

}  // namespace

int main() {
  int major = 0;
  if (cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) != cudaSuccess) {
    std::puts("skipped: no CUDA device");
    return 77;
  }
  return works(sum_75) && (major < 9 || works(sum_90)) ? 0 : 1;
}
