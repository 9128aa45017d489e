// The current CUDA device, and which peer can do which case.
#include "tool/device.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>

#include "tool/cuda/trial.hpp"

namespace strew::bench {
namespace {

struct peer {
  const char* name;
  std::vector<operation> operations;
  bool takes_rows;  // CUB and Thrust reduce scalars; a strided iterator over rows would make them easy to beat
  std::unique_ptr<trial> (*make)(const cuda_problem&, const workload&);
  bool takes_maxima = false;  // All take sums.
};

std::vector<peer> all_peers() {
  return {{"atomicAdd", {operation::scatter, operation::any_order, operation::coo}, true, make_atomic_trial},
          {"per_output", {operation::csr}, true, make_segment_trial, true},
          {"CUB", {operation::csr}, false, make_cub_trial},
          {"Thrust", {operation::coo}, false, make_thrust_trial},
#ifdef STREW_BENCH_HAS_CUSPARSE
          {"cuSPARSE", {operation::csr, operation::coo, operation::plan}, true, make_cusparse_trial}
#endif
  };
}

cudaDeviceProp first_device() {
  cudaDeviceProp properties{};
  require(cudaGetDeviceProperties(&properties, 0), "looking for a CUDA device");
  return properties;
}

class cuda_device final : public device {
 public:
  std::string description() const override {
    return std::string(properties_.name) + ", sm_" + std::to_string(10 * properties_.major + properties_.minor) + ", " +
           std::to_string(properties_.multiProcessorCount) + " SMs, CUDA " + std::to_string(CUDART_VERSION / 1000) +
           "." + std::to_string(CUDART_VERSION % 1000 / 10);
  }

  floor_bandwidth measure_bandwidth() override {
    constexpr std::size_t most_bytes = std::size_t{1} << 30;
    constexpr int passes = 10;
    const device_array<char> from(std::min(most_bytes, properties_.totalGlobalMem / 8));
    const device_array<char> to(from.size());
    from.clear();
    const auto copy = [&] {
      require(cudaMemcpyAsync(to.data(), from.data(), from.bytes(), cudaMemcpyDeviceToDevice), "copying");
    };
    double best = std::numeric_limits<double>::infinity();
    for (int pass = 0; pass < passes; ++pass) best = std::min(best, clock_.seconds(copy));
    return {2 * static_cast<double>(from.bytes()) / best, "copying, reads and writes counted (which sets the floor)"};
  }

  std::vector<std::string> peers(const timed_case& which) const override {
    std::vector<std::string> names;
    for (const peer& other : peers_) {
      const bool has_operation = std::count(other.operations.begin(), other.operations.end(), which.op) > 0;
      const bool has_reducer =
          which.reducer == reduction::sum || (which.reducer == reduction::max && other.takes_maxima);
      if (has_operation && has_reducer && which.type == element::float32 && (other.takes_rows || which.width == 1)) {
        names.emplace_back(other.name);
      }
    }
    return names;
  }

  bool is_built(const timed_case& which) const override { return is_built_for_cuda(which); }

  std::unique_ptr<trial> prepare(const workload& work) override {
    if (!data_ || &data_->host != &work.data) data_.emplace(cuda_problem{work.data, clock_});
    for (const peer& other : peers_) {
      if (work.which.peer == other.name) return other.make(*data_, work);
    }
    return make_strew_trial(*data_, work);
  }

 private:
  cudaDeviceProp properties_ = first_device();
  stopwatch clock_{static_cast<std::size_t>(properties_.l2CacheSize)};
  std::vector<peer> peers_ = all_peers();
  std::optional<cuda_problem> data_;
};

}  // namespace

std::unique_ptr<device> make_cuda_device() { return std::make_unique<cuda_device>(); }

}  // namespace strew::bench
