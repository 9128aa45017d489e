// A case's results on their way through Google Benchmark: they go in as a label and counters, and come out as a row.
#pragma once

#include <benchmark/benchmark.h>

#include <optional>
#include <string>

#include "tool/cases.hpp"

namespace strew::bench {

// The counters of a case that passed its check.
inline constexpr const char* speed_counter = "bytes_per_second";
inline constexpr const char* floor_counter = "floor_share";
inline constexpr const char* scratch_counter = "scratch_bytes";
inline constexpr const char* speedup_counter = "speedup";

// "family=core operation=csr reducer=sum type=float width=16 peer= kernels=blocks_of_16". The reducer, the peer and the
// kernels may be empty. Blanks separate the pairs, so those within the kernels' names become underscores.
std::string label_of(const timed_case& which, std::string kernels);

struct row {
  std::string family, operation, reducer, type, width, peer, kernels;
  std::string aggregate;  // "mean" or "median" of repetitions, or empty
  bool is_right = false;
  double seconds = 0;
  double bytes_per_second = 0;
  double floor_share = 0;
  double scratch_bytes = 0;
  double speedup = 0;
};

// The row of a run, or none for the measures of spread under --benchmark_repetitions, which are left to the JSON.
std::optional<row> row_of(const benchmark::BenchmarkReporter::Run& run);

}  // namespace strew::bench
