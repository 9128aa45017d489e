#pragma once

#include <benchmark/benchmark.h>

#include <map>
#include <string>
#include <vector>

namespace strew::bench {

std::string one_decimal(double number);

// Prints a row for each case: its time, its GB/s, and its share of the floor's speed. A peer's row adds its time
// over strew's, and a last line sums those up.
class table_reporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

 private:
  // Under --benchmark_repetitions these end as the medians, which come last.
  struct times {
    double own = 0;
    std::map<std::string, double> peers;
  };
  std::map<std::string, times> cases_;
};

}  // namespace strew::bench
