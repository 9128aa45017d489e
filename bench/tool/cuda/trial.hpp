// What strew and its peers share on a GPU: the data, the clock, and the memory of the results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "tool/cuda/runtime.hpp"
#include "tool/device.hpp"

namespace strew::bench {

// A problem in device memory.
struct cuda_problem {
  const problem& host;
  const stopwatch& clock;
  device_array<std::int64_t> index{host.index};
  device_array<std::int64_t> sorted_index{host.sorted_index};
  device_array<std::int64_t> offsets{host.offsets};
  device_array<std::int64_t> sources{host.sources};
  device_array<std::int64_t> sorted_sources{host.sorted_sources};
};

class cuda_trial : public trial {
 public:
  cuda_trial(const cuda_problem& data, const workload& work)
      : data_(data),
        case_(work.which),
        results_(work.blank_results(unquantized(case_.type))),
        values_(work.given().values.bytes),
        out_(results_.values.bytes),
        positions_(results_.positions),
        states_(results_.states.bytes) {}

  double run() override {
    return data_.clock.seconds([this] { call(); });
  }

  const results& fetch() override {
    results_.values.bytes = out_.read();
    results_.positions = positions_.read();
    results_.states.bytes = states_.read();
    return results_;
  }

  std::size_t scratch_bytes() const override { return 0; }

 protected:
  // Puts the work on the default stream.
  virtual void call() = 0;

  // The arrays as floats, which is all that the peers take.
  float* items() const { return reinterpret_cast<float*>(values_.data()); }
  float* sums() const { return reinterpret_cast<float*>(out_.data()); }

  const cuda_problem& data_;
  timed_case case_;
  results results_;
  device_array<std::byte> values_;
  device_array<std::byte> out_;
  device_array<std::int64_t> positions_;
  device_array<std::byte> states_;
};

bool is_built_for_cuda(const timed_case& which);
std::unique_ptr<trial> make_strew_trial(const cuda_problem& data, const workload& work);

// The peers take only floats. Each is given its memory and its preprocessing beforehand.
std::unique_ptr<trial> make_atomic_trial(const cuda_problem& data, const workload& work);
std::unique_ptr<trial> make_cub_trial(const cuda_problem& data, const workload& work);
std::unique_ptr<trial> make_cusparse_trial(const cuda_problem& data, const workload& work);
std::unique_ptr<trial> make_segment_trial(const cuda_problem& data, const workload& work);
std::unique_ptr<trial> make_thrust_trial(const cuda_problem& data, const workload& work);

}  // namespace strew::bench
