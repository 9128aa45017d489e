#pragma once

#include <benchmark/benchmark.h>

#include <map>
#include <string>
#include <vector>

#include "tool/cases.hpp"
#include "tool/row.hpp"

namespace strew::bench {

// Prints a row for each case, and then the fastest of the calls that compute the same thing. A peer's row adds its time
// over strew's, and a last line sums those up.
class table_reporter final : public benchmark::BenchmarkReporter {
 public:
  // The cases only set the width of the first column.
  explicit table_reporter(const std::vector<timed_case>& cases = {}, bool names_kernels = false);

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

 private:
  void print_names(std::string_view op, std::string_view reducer, std::string_view type, std::string_view width);
  void print_fastest();
  void print_ratio_to_peers();

  // A case's latest times. Under --benchmark_repetitions they end as the medians, which are reported last.
  struct times {
    double own = 0;
    std::map<std::string, double> peers;
  };
  std::map<std::string, times> cases_;
  std::vector<row> own_rows_;
  int operation_width_;
  bool names_kernels_;
};

}  // namespace strew::bench
