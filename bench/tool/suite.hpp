// The cases as benchmarks of Google Benchmark.
#pragma once

#include <benchmark/benchmark.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tool/cases.hpp"
#include "tool/device.hpp"
#include "tool/problem.hpp"

namespace strew::bench {

class suite {
 public:
  suite(device& target, const problem& data, double bandwidth) : device_(target), data_(data), bandwidth_(bandwidth) {}

  // The suite must outlive the run. `min_seconds` overrides --benchmark_min_time.
  void add(const timed_case& which, std::optional<double> min_seconds);

  // A line for each case whose result was wrong, or whose peer threw. Such a case is not timed.
  const std::vector<std::string>& failures() const { return failures_; }

 private:
  struct checked_case {
    checked_case(device& target, const problem& data, const timed_case& which);

    workload work;
    std::unique_ptr<trial> call;
    std::string kernels;
    std::optional<std::string> mismatch;
    double loop_seconds = 0;
  };

  const problem& problem_of(const timed_case& which);
  void time(benchmark::State& state, const timed_case& which, int number);

  device& device_;
  const problem& data_;
  std::optional<problem> in_features_;
  double bandwidth_;
  int count_ = 0;
  std::vector<std::string> failures_;

  // Google Benchmark enters a case several times while it looks for a count of iterations, so the last is kept.
  std::optional<checked_case> current_;
};

}  // namespace strew::bench
