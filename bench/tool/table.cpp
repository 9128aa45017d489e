#include "tool/table.hpp"

#include <iomanip>
#include <ostream>
#include <string>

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
    print_names(out, name.front(), name.size() == 3 ? name[1] : "", name.back());
    if (run.counters.count(speed_counter) == 0) {
      out << "  WRONG RESULT\n";
      continue;
    }
    out << std::fixed << std::setprecision(3) << std::setw(number_width) << run.GetAdjustedRealTime()
        << std::setprecision(1) << std::setw(number_width) << run.counters.at(speed_counter).value / 1e9
        << std::setprecision(0) << std::setw(number_width - 1) << run.counters.at(floor_counter).value * 100 << '%'
        << (aggregate ? "  " + run.aggregate_name : "") << '\n';
  }
}

}  // namespace strew::bench
