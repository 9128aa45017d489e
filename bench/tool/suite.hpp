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

// The counters of every case that passed its check.
inline constexpr const char* speed_counter = "bytes_per_second";
inline constexpr const char* floor_counter = "floor_share";

class suite {
 public:
  suite(device& target, const problem& data, double bandwidth);

  // The suite must outlive the run. `min_seconds` overrides --benchmark_min_time.
  void add(const timed_case& which, std::optional<double> min_seconds);

  // A line for each case whose result was wrong. Such a case is not timed.
  const std::vector<std::string>& failures() const { return failures_; }

 private:
  void time(benchmark::State& state, const timed_case& which);
  void prepare_and_check(const timed_case& which);

  device& device_;
  const problem& data_;
  problem_size size_;
  double bandwidth_;
  std::vector<std::string> failures_;

  // Google Benchmark enters a case several times while it looks for a count of iterations, so the last is kept.
  std::string current_name_;
  std::unique_ptr<trial> current_;
  std::optional<std::string> current_mismatch_;
};

}  // namespace strew::bench
