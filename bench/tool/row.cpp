#include "tool/row.hpp"

#include <algorithm>
#include <cstddef>

#include "support/fields.hpp"

namespace strew::bench {

std::string label_of(const timed_case& which, std::string kernels) {
  std::string label = "family=";
  label.append(name_of(family_of(which))).append(" operation=").append(name_of(which.op));
  label.append(" reducer=").append(which.reducer ? name_of(*which.reducer) : "");
  label.append(" type=").append(name_of(which.type));
  std::replace(kernels.begin(), kernels.end(), ' ', '_');
  return label + " width=" + std::to_string(which.width) + " peer=" + which.peer + " kernels=" + kernels;
}

std::optional<row> row_of(const benchmark::BenchmarkReporter::Run& run) {
  const std::string& aggregate = run.aggregate_name;
  if (!aggregate.empty() && aggregate != "mean" && aggregate != "median") return std::nullopt;

  fields pairs;
  split(run.report_label, blanks, pairs);
  const auto value = [&](std::size_t k) { return std::string(pairs.at(k).substr(pairs.at(k).find('=') + 1)); };
  row result{value(0), value(1), value(2), value(3), value(4), value(5), value(6), aggregate};
  std::replace(result.kernels.begin(), result.kernels.end(), '_', ' ');
  if (run.counters.count(speed_counter) == 0) return result;
  result.is_right = true;
  result.seconds = run.GetAdjustedRealTime() / benchmark::GetTimeUnitMultiplier(run.time_unit);
  result.bytes_per_second = run.counters.at(speed_counter);
  result.floor_share = run.counters.at(floor_counter);
  result.scratch_bytes = run.counters.at(scratch_counter);
  result.speedup = run.counters.at(speedup_counter);
  return result;
}

}  // namespace strew::bench
