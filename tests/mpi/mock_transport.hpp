// Makes any MPI take device pointers, through its profiling interface, and lets a test break the copies around it.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace strew_test {

struct mock_transport {
  bool claims_cuda_support = false;
  int failing_copy = -1;  // Which call of cudaMemcpyAsync fails

  // What has happened so far. The buffers are those of MPI_Alltoallv and MPI_Allgatherv.
  int copies = 0;
  int rounds = 0;
  int host_buffers = 0;
  int device_buffers = 0;
  int pooled_buffers = 0;  // Those of the device buffers that lay in a memory pool
  std::size_t largest_buffer = 0;
};

extern mock_transport transport;

// Whether this MPI has a query for CUDA support, which the mock can then answer.
bool can_claim_cuda_support();

// A cudaMemcpyAsync of the test's own, which is not counted and never fails.
void queue_copy(void* to, const void* from, std::size_t bytes, cudaStream_t stream);

}  // namespace strew_test
