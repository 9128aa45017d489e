// The half of the CUDA back end that does not depend on types, and the switch of devices. A library with kernels for
// CUDA has this file once, and all of its CUDA files define STREW_CUDA_SEPARATE_COMPILATION.
#include <strew/cuda.cuh>
#include <strew/src.cuh>
#include <string>

#include "device.hpp"
#include "status.hpp"

namespace strew::c {
namespace {

// Makes a device current while it lives.
class device_scope {
 public:
  explicit device_scope(int device) : before_(detail::gpu::current_device()), switches_(device != before_) {
    if (switches_) detail::gpu::check(cudaSetDevice(device), ("switching to device " + std::to_string(device)).c_str());
  }
  device_scope(const device_scope&) = delete;
  ~device_scope() {
    if (switches_) cudaSetDevice(before_);
  }

 private:
  int before_;
  bool switches_;
};

void on_device(const strew_how& how, const std::function<void()>& body) {
  try {
    const device_scope scope(how.device);
    body();
  } catch (const cuda_error& failure) {
    if (failure.code() == cudaErrorMemoryAllocation) throw out_of_memory(failure.what());
    throw;
  }
}

void synchronize(const strew_how& how) {
  on_device(how, [&] { cuda::synchronize(static_cast<cudaStream_t>(how.stream)); });
}

const struct registered_runtime : cuda_runtime {
  registered_runtime() : cuda_runtime{c::on_device, c::synchronize} { linked_cuda = this; }
} runtime;

}  // namespace
}  // namespace strew::c
