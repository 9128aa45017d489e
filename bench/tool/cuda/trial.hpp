// What strew and its peers share on a GPU: the data, the clock, and the memory of the results.
#pragma once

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
  device_array<float> values{host.values};
};

class cuda_trial : public trial {
 public:
  cuda_trial(const cuda_problem& data, const timed_case& which)
      : data_(data),
        case_(which),
        results_(blank_results(data.host, which)),
        values_(results_.values),
        positions_(results_.positions) {}

  double run() override {
    return data_.clock.seconds([this] { call(); }, waits());
  }

  const results& fetch() override { return results_ = {values_.read(), positions_.read()}; }

 protected:
  // Puts the work on the default stream.
  virtual void call() = 0;
  virtual bool waits() const { return false; }

  const cuda_problem& data_;
  timed_case case_;
  results results_;
  device_array<float> values_;
  device_array<std::int64_t> positions_;
};

std::unique_ptr<trial> make_strew_trial(const cuda_problem& data, const timed_case& which);

// The peers only add. Each is given its memory and its preprocessing beforehand.
std::unique_ptr<trial> make_atomic_trial(const cuda_problem& data, const timed_case& which);
std::unique_ptr<trial> make_cub_trial(const cuda_problem& data, const timed_case& which);
std::unique_ptr<trial> make_cusparse_trial(const cuda_problem& data, const timed_case& which);
std::unique_ptr<trial> make_thrust_trial(const cuda_problem& data, const timed_case& which);

}  // namespace strew::bench
