#include "mpi/mock_transport.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <thread>
#include <vector>

#include "cuda/backend.hpp"

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

// The linker's --wrap sends the library's calls to the wrappers at the end of this file.
extern "C" {
cudaError_t __real_cudaMemcpyAsync(void*, const void*, std::size_t, cudaMemcpyKind, cudaStream_t);
cudaError_t __real_cudaMallocFromPoolAsync(void**, std::size_t, cudaMemPool_t, cudaStream_t);
}

namespace strew_test {

mock_transport transport;

namespace {

// The last allocation from a memory pool
std::uintptr_t pooled_block = 0;
std::size_t pooled_bytes = 0;

// As in a real MPI, the copy is not ordered with any stream of the caller's.
void copy_unordered(void* to, const void* from, std::size_t bytes) {
  cudaStream_t stream = nullptr;
  require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  queue_copy(to, from, bytes, stream);
  require(cudaStreamSynchronize(stream));
  require(cudaStreamDestroy(stream));
}

// A buffer of bytes as the real MPI sees it: one on the host as it is, and one on the device through a copy.
class host_view {
 public:
  host_view(const void* buffer, std::size_t bytes) : buffer_(const_cast<void*>(buffer)) {
    cudaPointerAttributes attributes{};
    cudaPointerGetAttributes(&attributes, buffer);
    const bool on_device = attributes.type == cudaMemoryTypeDevice;
    ++(on_device ? transport.device_buffers : transport.host_buffers);
    transport.pooled_buffers += reinterpret_cast<std::uintptr_t>(buffer) - pooled_block < pooled_bytes;
    transport.largest_buffer = std::max(transport.largest_buffer, bytes);
    if (!on_device || bytes == 0) return;
    copy_.resize(bytes);
    copy_unordered(copy_.data(), buffer, bytes);
  }

  void* data() { return copy_.empty() ? buffer_ : copy_.data(); }

  void write_back() const {
    if (!copy_.empty()) copy_unordered(buffer_, copy_.data(), copy_.size());
  }

 private:
  void* buffer_;
  std::vector<char> copy_;
};

std::size_t reach(const int* counts, const int* places, MPI_Comm comm) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  int end = 0;
  for (int r = 0; r < ranks; ++r) end = std::max(end, places[r] + counts[r]);
  return static_cast<std::size_t>(end);
}

// MPI's own wait spins, which takes seconds of CPU for a large message if the ranks share a core.
int wait_for(MPI_Request& request) {
  for (int is_done = 0;; std::this_thread::yield()) {
    const int code = MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    if (code != MPI_SUCCESS || is_done != 0) return code;
  }
}

}  // namespace

void queue_copy(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  if (bytes > 0) require(__real_cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

bool can_claim_cuda_support() {
#if defined(MPIX_GPU_SUPPORT_CUDA) || defined(MPIX_CUDA_AWARE_SUPPORT)
  return true;
#else
  return false;
#endif
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has names of its own.
extern "C" {

#if defined(MPIX_GPU_SUPPORT_CUDA)
int MPIX_GPU_query_support(int kind, int* is_supported) {
  *is_supported = kind == MPIX_GPU_SUPPORT_CUDA && transport.claims_cuda_support;
  return MPI_SUCCESS;
}
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
int MPIX_Query_cuda_support() { return transport.claims_cuda_support; }
#endif

int MPI_Alltoallv(const void* outgoing, const int* sent, const int* sent_at, MPI_Datatype sent_type, void* incoming,
                  const int* received, const int* received_at, MPI_Datatype received_type, MPI_Comm comm) {
  ++transport.rounds;
  host_view from(outgoing, reach(sent, sent_at, comm));
  host_view to(incoming, reach(received, received_at, comm));
  MPI_Request request{};
  PMPI_Ialltoallv(from.data(), sent, sent_at, sent_type, to.data(), received, received_at, received_type, comm,
                  &request);
  const int code = wait_for(request);
  to.write_back();
  return code;
}

int MPI_Allgatherv(const void* outgoing, int sent, MPI_Datatype sent_type, void* incoming, const int* received,
                   const int* received_at, MPI_Datatype received_type, MPI_Comm comm) {
  host_view from(outgoing, static_cast<std::size_t>(sent));
  host_view to(incoming, reach(received, received_at, comm));
  MPI_Request request{};
  PMPI_Iallgatherv(from.data(), sent, sent_type, to.data(), received, received_at, received_type, comm, &request);
  const int code = wait_for(request);
  to.write_back();
  return code;
}

cudaError_t __wrap_cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t stream) {
  if (transport.copies++ == transport.failing_copy) return cudaErrorECCUncorrectable;
  return __real_cudaMemcpyAsync(to, from, bytes, kind, stream);
}

cudaError_t __wrap_cudaMallocFromPoolAsync(void** block, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  const cudaError_t code = __real_cudaMallocFromPoolAsync(block, bytes, pool, stream);
  pooled_block = reinterpret_cast<std::uintptr_t>(*block);
  pooled_bytes = bytes;
  return code;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace strew_test
