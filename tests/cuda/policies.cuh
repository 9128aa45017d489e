// STREW_TEST_POLICIES for CUDA: see support/backend.hpp.
#pragma once

#include <cstdint>

#include "cuda/backend.hpp"
#include "strew/cuda.cuh"

namespace strew_test {

template <class Policy>
Policy with_separate_arrays(Policy policy) {
  strew::detail::access::writable(policy).config.allocate_array = cuda_backend::allocate_array;
  return policy;
}

template <class Call>
void with_policy(const backend& where, Call call) {
  if (static_cast<const cuda_backend&>(where).waits()) return call(strew::cuda::par);
  strew::cuda::status status;
  const auto finish = [&] {
    require(cudaStreamSynchronize(cuda_backend::side_stream()));
    cuda_backend::free_arrays();
    status.check();
  };
  try {
    call(with_separate_arrays(strew::cuda::par_nosync.on(cuda_backend::side_stream()).report_to(status)));
  } catch (const strew::error&) {
    finish();  // What an earlier call reported comes first.
    throw;
  }
  finish();
}

}  // namespace strew_test
