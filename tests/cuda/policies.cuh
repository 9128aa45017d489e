// STREW_TEST_POLICIES for CUDA: see support/backend.hpp.
#pragma once

#include <cstdint>

#include "cuda/backend.hpp"
#include "strew/cuda.cuh"

// CUB's sort would take most of the compile time of every test file, so backend.cu compiles it for all.
extern template void strew::detail::gpu::radix_sort(context&, sort_buffers<std::uint32_t>&, std::uint32_t, int);

namespace strew_test {

template <class Call>
void with_policy(const backend& where, Call call) {
  if (static_cast<const cuda_backend&>(where).waits()) return call(strew::cuda::par);
  strew::cuda::status status;
  try {
    call(strew::cuda::par_nosync.on(cuda_backend::side_stream()).report_to(status));
  } catch (const strew::error&) {
    require(cudaStreamSynchronize(cuda_backend::side_stream()));
    status.check();  // What an earlier call reported comes first.
    throw;
  }
  require(cudaStreamSynchronize(cuda_backend::side_stream()));
  status.check();
}

}  // namespace strew_test
