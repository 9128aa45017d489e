// Failures of the CUDA runtime, and the queries of it that all other files share.
#pragma once

#include <string>

#include "../../core/error.hpp"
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
inline namespace STREW_DETAIL_ARCHITECTURES {

inline void check(cudaError_t code, const char* doing) {
  if (code == cudaSuccess) return;
  cudaGetLastError();  // The exception reports it; the user's next check must not find it again.
  fail<cuda_error>({doing, " failed: ", cudaGetErrorString(code), " (", cudaGetErrorName(code), ")"}, code);
}

inline int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "finding the current device");
  return device;
}

inline bool device_has(cudaDeviceAttr feature) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, feature, current_device()), "querying the device");
  return value != 0;
}

inline cudaPointerAttributes attributes_of(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "looking up a pointer");
  return attributes;
}

inline bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &capture), "querying the stream");
  return capture != cudaStreamCaptureStatusNone;
}

/// Throws if `stream` is being captured. Comes before a wait or a cudaMalloc, which would spoil the capture.
inline void refuse_capture(cudaStream_t stream, const char* advice) {
  if (!is_capturing(stream)) return;
  fail<cuda_error>({"the stream is being captured: ", advice}, cudaErrorStreamCaptureUnsupported);
}

/// While it lives, this thread may allocate though a capture is under way. For calls that no graph needs to replay.
class relaxed_capture {
 public:
  relaxed_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  relaxed_capture(const relaxed_capture&) = delete;
  ~relaxed_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace detail::gpu
}  // namespace strew
