#include <dlfcn.h>

#include <stdexcept>
#include <vector>

#include "cuda/policies.cuh"

namespace strew_test {

void require(cudaError_t code) {
  if (code != cudaSuccess) throw std::runtime_error(cudaGetErrorString(code));
}

bool is_simulated() { return dlsym(RTLD_DEFAULT, "ptxsim_counter") != nullptr; }

std::string cuda_backend::unavailable() const {
  int devices = 0;
  const cudaError_t code = cudaGetDeviceCount(&devices);
  return code == cudaSuccess && devices > 0 ? "" : std::string("no CUDA device: ") + cudaGetErrorString(code);
}

std::shared_ptr<void> cuda_backend::allocate(std::size_t bytes) const {
  void* memory = nullptr;
  require(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

void cuda_backend::upload(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  require(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice));
  require(cudaStreamSynchronize(nullptr));  // A copy from pageable memory may return early.
}

// On a stream of its own, so that a call which returned too early leaves stale results.
void cuda_backend::download(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  cudaStream_t stream = nullptr;
  require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream));
  require(cudaStreamSynchronize(stream));
  require(cudaStreamDestroy(stream));
}

cudaStream_t cuda_backend::side_stream() {
  static cudaStream_t stream = nullptr;
  if (stream == nullptr) require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

static thread_local std::vector<std::shared_ptr<void>> scratch_arrays;

void* cuda_backend::allocate_array(std::size_t bytes) {
  return scratch_arrays.emplace_back(backends()[0]->allocate(bytes)).get();
}

void cuda_backend::free_arrays() { scratch_arrays.clear(); }

const std::vector<const backend*>& backends() {
  static const cuda_backend par(true);
  static const cuda_backend par_nosync(false);
  static const std::vector<const backend*> all{&par, &par_nosync};
  return all;
}

}  // namespace strew_test
