#pragma once

#include <benchmark/benchmark.h>

#include <vector>

namespace strew::bench {

// Prints a row for each case: its time, its GB/s, and its share of the floor's speed.
class table_reporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
};

}  // namespace strew::bench
