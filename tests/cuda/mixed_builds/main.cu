// Calls each build of sum.cu that the device can run, from the first use of the back end in a process to its exit.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <vector>

#include "build.cuh"

namespace {

void expect(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", claim);
  std::_Exit(1);
}

template <class T>
strew::view<T> managed(std::initializer_list<T> values) {
  T* memory = nullptr;
  cudaMallocManaged(&memory, values.size() * sizeof(T));
  const strew::view<T> array(memory, {values.size()});  // Throws if there is no memory
  std::copy(values.begin(), values.end(), memory);
  return array;
}

struct arrays {
  strew::view<int> offsets;
  strew::view<float> items = managed({1.0F, 2.0F, 4.0F});
  strew::view<float> out = managed({-1.0F, -1.0F});
};

bool sums(const build& calls) {
  strew::cuda::status status;
  const arrays good{managed({0, 2, 3})};
  calls.sum(good.items, good.offsets, good.out, &status);
  return status.ok() && good.out.data()[0] == 3 && good.out.data()[1] == 4;
}

void run_bad_sum(const build& calls) {
  const arrays bad{managed({0, 3, 2})};
  calls.sum(bad.items, bad.offsets, bad.out, nullptr);
  cudaDeviceSynchronize();
}

bool finds_fault(const build& calls) {
  try {
    calls.synchronize();
  } catch (const strew::index_error& error) {
    return error.position() == 2;
  }
  return false;
}

// Work on the legacy stream would spoil this capture. As the first call, it also makes the pool and the slot.
bool captures_default_stream(const build& calls) {
  const arrays bad{managed({0, 3, 2})};
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  calls.sum(bad.items, bad.offsets, bad.out, nullptr);
  return cudaStreamEndCapture(cudaStreamPerThread, &graph) == cudaSuccess &&
         cudaGraphInstantiateWithFlags(&runnable, graph, 0) == cudaSuccess &&
         cudaGraphLaunch(runnable, cudaStreamPerThread) == cudaSuccess && finds_fault(calls) &&
         cudaGraphExecDestroy(runnable) == cudaSuccess && cudaGraphDestroy(graph) == cudaSuccess;
}

}  // namespace

int main() {
  int major = 0;
  if (cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) != cudaSuccess) {
    std::puts("skipped: no CUDA device");
    return 77;
  }
  sm_75().synchronize();  // Starts its runtime, so that it ends after the handler below.
  std::atexit([] { expect(finds_fault(sm_75()), "a fault is kept while the process exits"); });

  expect(captures_default_stream(per_thread()), "a file with per-thread default streams keeps to them");

  std::vector<build> builds{sm_75(), per_thread()};
  if (major >= 9) builds.push_back(sm_90());
  for (const build& one : builds) {
    expect(sums(one), "each build runs its own kernels");
    for (const build& other : builds) {
      run_bad_sum(one);
      expect(finds_fault(other) && !finds_fault(one), "any build throws the fault of another, once");
    }
  }

  run_bad_sum(sm_75());
  cudaDeviceReset();
  expect(finds_fault(sm_75()), "a fault outlasts a reset");
  expect(sums(sm_75()), "calls work after a reset");
  run_bad_sum(sm_75());
}
