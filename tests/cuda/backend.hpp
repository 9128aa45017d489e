// The CUDA policies, as the behaviour suite sees them.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "support/backend.hpp"

namespace strew_test {

// Throws unless a call of the runtime succeeded.
void require(cudaError_t code);

// Whether a simulator stands in for the device.
bool is_simulated();

// cuda::par on the default stream, or cuda::par_nosync on a stream that is not ordered with it and with an allocation
// for each array of scratch.
class cuda_backend final : public backend {
 public:
  explicit cuda_backend(bool waits) : waits_(waits) {}

  std::string name() const override { return waits_ ? "par" : "par_nosync"; }
  std::string unavailable() const override;
  std::int64_t slowdown() const override { return is_simulated() ? 4 : 1; }
  bool stops_at_bad_ids() const override { return waits_; }

  std::shared_ptr<void> allocate(std::size_t bytes) const override;
  void upload(void* to, const void* from, std::size_t bytes) const override;
  void download(void* to, const void* from, std::size_t bytes) const override;

  bool waits() const { return waits_; }

  // Lasts as long as the program.
  static cudaStream_t side_stream();

  // Gives an array of scratch an allocation of its own, so that the simulator or memcheck sees an overrun. It lasts
  // until this thread calls free_arrays().
  static void* allocate_array(std::size_t bytes);
  static void free_arrays();

 private:
  bool waits_;
};

}  // namespace strew_test
