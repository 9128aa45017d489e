// Asks MPI whether it takes pointers to device memory. MPI 3 has no such query, so this uses each library's extension.
#pragma once

#include <cstdlib>
#include <cstring>

#include "ranks.hpp"

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace strew::detail::mpi {

/// False where MPI has no query. Open MPI answers only after MPI_Init, so a session alone counts as a no too.
inline bool claims_cuda_support() {
  if (!has_world()) return false;
#if defined(MPIX_GPU_SUPPORT_CUDA)
  // MPICH also has the function below, but before version 4 that fails an assertion.
  int is_supported = 0;
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &is_supported) == MPI_SUCCESS && is_supported != 0;
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

/// The user can overrule a yes, which may tell only how MPI was built and not what its transports can do.
inline bool takes_device_pointers() {
  const char* const allowed = std::getenv("STREW_MPI_CUDA_AWARE");
  return (allowed == nullptr || std::strcmp(allowed, "0") != 0) && claims_cuda_support();
}

}  // namespace strew::detail::mpi
