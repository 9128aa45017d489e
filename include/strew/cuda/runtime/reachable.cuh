// Refuses memory that the device cannot reach. A kernel that touched it would cost the user their context.
#pragma once

#if defined(__unix__)
#include <unistd.h>
#endif

#include <cerrno>

#include "error.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Whether the host would fault on reading `address`. The system reads it instead, and so returns an error.
inline bool is_closed_to_host([[maybe_unused]] const void* address) {
  bool is_closed = false;
#if defined(__unix__)
  if (int ends[2]; ::pipe(ends) == 0) {
    is_closed = ::write(ends[1], address, 1) < 0 && errno == EFAULT;
    ::close(ends[0]);
    ::close(ends[1]);
  }
#endif
  return is_closed;
}

inline void check_reachable(const char* name, const void* address, cudaStream_t stream) {
  const cudaPointerAttributes attributes = attributes_of(address);
  if (attributes.devicePointer == address) return;
  if (attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged) {
    fail<cuda_error>({name, " is in memory of device ", attributes.device, ", which the current device ",
                      current_device(), " cannot reach"},
                     cudaErrorInvalidDevicePointer);
  }
  if (attributes.type == cudaMemoryTypeHost) {
    fail<cuda_error>({name,
                      " is in host memory that is registered, but that the device does not reach at this "
                      "address: pass the one from cudaHostGetDevicePointer, or use cudaMallocHost"},
                     cudaErrorInvalidDevicePointer);
  }
  if (device_has(cudaDevAttrPageableMemoryAccess)) return;
  // A captured cudaMallocAsync only reserves its addresses, so the runtime need not know them yet.
  if (is_capturing(stream) && is_closed_to_host(address)) return;
  fail<cuda_error>({name, " is in host memory that the device cannot reach: use device, managed or pinned memory"},
                   cudaErrorInvalidDevicePointer);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
