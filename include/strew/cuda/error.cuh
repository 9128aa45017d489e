// Failures of the CUDA runtime.
#pragma once

#include <string>

#include "../core/error.hpp"
#include "config.cuh"

namespace strew {

/// A failure of the CUDA runtime, a lack of device memory, or memory that the device cannot reach.
class cuda_error : public error {
 public:
  cuda_error(const std::string& message, cudaError_t code) : error(message), code_(code) {}

  cudaError_t code() const noexcept { return code_; }

 private:
  cudaError_t code_;
};

namespace detail::gpu {

inline void check(cudaError_t code, const char* doing) {
  if (code == cudaSuccess) return;
  cudaGetLastError();  // The exception reports it; the user's next check must not find it again.
  fail<cuda_error>({doing, " failed: ", cudaGetErrorString(code), " (", cudaGetErrorName(code), ")"}, code);
}

inline void check_allocation(cudaError_t code, size_t bytes) {
  if (code != cudaSuccess) check(code, ("allocating " + std::to_string(bytes) + " bytes of device memory").c_str());
}

inline int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "finding the current device");
  return device;
}

/// A kernel that touched such memory would cost the user their context.
inline void check_reachable(const char* name, const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "looking up a pointer");
  if (attributes.type == cudaMemoryTypeUnregistered) {
    int reaches_pageable = 0;
    check(cudaDeviceGetAttribute(&reaches_pageable, cudaDevAttrPageableMemoryAccess, current_device()),
          "querying the device");
    if (reaches_pageable != 0) return;
    fail<cuda_error>({name, " is in host memory that the device cannot reach: use device, managed or pinned memory"},
                     cudaErrorInvalidDevicePointer);
  }
  if (attributes.devicePointer == nullptr) {
    fail<cuda_error>({name, " is in memory of device ", attributes.device, ", which the current device ",
                      current_device(), " cannot reach"},
                     cudaErrorInvalidDevicePointer);
  }
}

}  // namespace detail::gpu
}  // namespace strew
