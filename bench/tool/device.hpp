// Where the cases run. Everything else in strew-bench is the same for every device.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tool/cases.hpp"
#include "tool/workload.hpp"

namespace strew::bench {

// One case, with its arguments and its plan made.
class trial {
 public:
  virtual ~trial() = default;

  // Makes the call once, and returns its seconds by the device's own clock.
  virtual double run() = 0;

  // Makes the call once, untimed. Returns the names of the kernels that it chose, where the device tells them.
  virtual std::string run_and_name_kernels() {
    run();
    return {};
  }

  // The results of the last run, in host memory.
  virtual const results& fetch() = 0;

  // The most that a call holds at a time, beyond its arguments and its plan.
  virtual std::size_t scratch_bytes() const = 0;
};

struct floor_bandwidth {
  double bytes_per_second;
  std::string note;  // what follows the figure when it is printed
};

class device {
 public:
  virtual ~device() = default;

  virtual std::string description() const = 0;

  virtual floor_bandwidth measure_bandwidth() = 0;

  // Where the bandwidth was measured and may drift, as that of a shared CPU does: its value at this moment.
  virtual std::optional<double> current_bandwidth() { return std::nullopt; }

  // The other libraries that can do a case here.
  virtual std::vector<std::string> peers(const timed_case& /*which*/) const { return {}; }

  // Whether this build has the case's kernel: see kernels.cmake.
  virtual bool is_built(const timed_case& /*which*/) const { return true; }

  // `work` outlives the trial.
  virtual std::unique_ptr<trial> prepare(const workload& work) = 0;
};

std::unique_ptr<device> make_cpu_device(int threads);

// Exists only in a build with CUDA, which defines STREW_BENCH_HAS_CUDA.
std::unique_ptr<device> make_cuda_device();

}  // namespace strew::bench
