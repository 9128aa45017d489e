#include "tool/table.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <sstream>
#include <string>
#include <utility>

#include "support/fields.hpp"
#include "tool/suite.hpp"

namespace strew::bench {
namespace {

constexpr int name_width = 10;
constexpr int number_width = 11;

void print_names(std::ostream& out, std::string_view op, std::string_view reducer, std::string_view width) {
  out << std::left << std::setw(name_width) << op << std::setw(name_width) << reducer << std::right << std::setw(5)
      << width;
}

}  // namespace

std::string one_decimal(double number) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(1) << number;
  return text.str();
}

bool table_reporter::ReportContext(const Context& /*context*/) {
  std::ostream& out = GetOutputStream();
  out << '\n';
  print_names(out, "operation", "reducer", "width");
  for (const char* heading : {"time, ms", "GB/s", "of floor"}) out << std::setw(number_width) << heading;
  out << '\n';
  return true;
}

void table_reporter::ReportRuns(const std::vector<Run>& runs) {
  std::ostream& out = GetOutputStream();
  for (const Run& run : runs) {
    // Under --benchmark_repetitions, the measures of spread are left to --benchmark_out.
    const bool aggregate = run.run_type == Run::RT_Aggregate;
    if (aggregate && run.aggregate_name != "mean" && run.aggregate_name != "median") continue;

    fields name;
    split(run.run_name.function_name, '/', name);
    const std::string peer(name.size() == 4 ? name[3] : "");
    if (!peer.empty()) name.pop_back();
    const std::string_view reducer = name.size() == 3 ? name[1] : "";
    print_names(out, name.front(), reducer, name.back());
    if (run.counters.count(speed_counter) == 0) {
      out << "  WRONG RESULT" << (peer.empty() ? "" : " of " + peer) << '\n';
      continue;
    }
    const double time = run.GetAdjustedRealTime();
    out << std::fixed << std::setprecision(3) << std::setw(number_width) << time << std::setprecision(1)
        << std::setw(number_width) << run.counters.at(speed_counter).value / 1e9 << std::setprecision(0)
        << std::setw(number_width - 1) << run.counters.at(floor_counter).value * 100 << '%'
        << (aggregate ? "  " + run.aggregate_name : "");

    times& known = cases_[std::string(name.front()).append("/").append(reducer).append("/").append(name.back())];
    if (peer.empty()) {
      known.own = time;
    } else {
      known.peers[peer] = time;
      out << "  " << peer;
      if (known.own > 0) out << ", " << std::setprecision(2) << time / known.own << "x strew's time";
    }
    out << '\n';
  }
}

void table_reporter::Finalize() {
  std::vector<std::pair<double, std::string>> ratios;
  double logarithms = 0;
  for (const auto& [name, known] : cases_) {
    if (known.own == 0 || known.peers.empty()) continue;
    double best = std::numeric_limits<double>::infinity();
    for (const auto& peer : known.peers) best = std::min(best, peer.second);
    ratios.emplace_back(best / known.own, name);
    logarithms += std::log(best / known.own);
  }
  if (ratios.empty()) return;
  const auto& worst = *std::min_element(ratios.begin(), ratios.end());
  GetOutputStream() << "\nthe best peer's time over strew's, in " << ratios.size() << " cases: " << std::fixed
                    << std::setprecision(2) << std::exp(logarithms / static_cast<double>(ratios.size()))
                    << "x in geometric mean, " << worst.first << "x at least (" << worst.second << ")\n";
}

}  // namespace strew::bench
