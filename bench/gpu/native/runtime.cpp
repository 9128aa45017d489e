// What the timing driver needs of the CUDA runtime. It does not go through torch, so that a simulator can run it.
#include "tool/cuda/runtime.hpp"

#include <cstddef>
#include <cstdio>
#include <memory>

#include "gpu/native/call.hpp"

namespace {

const char* failure(cudaError_t code) { return code == cudaSuccess ? nullptr : cudaGetErrorString(code); }

}  // namespace

using strew::bench::call;
using strew::bench::failure_of;
using strew::bench::require;

extern "C" {

const char* timed_run(const call* prepared) { return failure_of(*prepared); }

const char* timed_release(const call* prepared) {
  delete prepared;
  return nullptr;
}

const char* timed_allocate_managed(void** memory, std::size_t bytes) {
  return failure(cudaMallocManaged(memory, bytes));
}

const char* timed_create_stream(cudaStream_t* stream) { return failure(cudaStreamCreate(stream)); }
const char* timed_wait(cudaStream_t stream) { return failure(cudaStreamSynchronize(stream)); }

const char* timed_create_event(cudaEvent_t* event) { return failure(cudaEventCreate(event)); }
const char* timed_record(cudaEvent_t event, cudaStream_t stream) { return failure(cudaEventRecord(event, stream)); }

const char* timed_elapsed(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return failure(cudaEventElapsedTime(milliseconds, start, stop));
}

// The mode is relaxed, since torch's allocator may call cudaMalloc meanwhile.
const char* timed_begin_capture(cudaStream_t stream) {
  return failure(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
}

// Makes a call that launches the captured graph.
const char* timed_end_capture(cudaStream_t stream, call** replay) {
  return failure_of([&] {
    cudaGraph_t graph = nullptr;
    const cudaError_t code = cudaStreamEndCapture(stream, &graph);
    cudaGetLastError();  // Where the runtime is shared, the next call would take a failed capture for its own error.
    require(code, "capturing");
    const std::shared_ptr<CUgraph_st> captured(graph, cudaGraphDestroy);
    cudaGraphExec_t instance = nullptr;
    require(cudaGraphInstantiate(&instance, graph), "instantiating a graph");
    const std::shared_ptr<CUgraphExec_st> runnable(instance, cudaGraphExecDestroy);
    *replay = new call([=] { require(cudaGraphLaunch(runnable.get(), stream), "launching a graph"); });
  });
}

// Prints the device's name, and the attributes that decide which of strew's paths it takes.
const char* timed_describe() {
  return failure_of([] {
    cudaDeviceProp device{};
    int driver = 0;
    require(cudaGetDeviceProperties(&device, 0), "looking for a CUDA device");
    require(cudaDriverGetVersion(&driver), "asking for the driver's version");
    std::printf("%s, sm_%d%d, %d SMs, %d MiB of L2, runtime %d, driver %d\n", device.name, device.major, device.minor,
                device.multiProcessorCount, device.l2CacheSize >> 20, CUDART_VERSION, driver);
    std::printf("memory pools: %d, pageable memory: %d, host's address for registered memory: %d\n",
                device.memoryPoolsSupported, device.pageableMemoryAccess, device.canUseHostPointerForRegisteredMem);
    std::fflush(stdout);
  });
}

}  // extern "C"
