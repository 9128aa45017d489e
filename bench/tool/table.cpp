#include "tool/table.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <string>
#include <utility>

#include "support/fields.hpp"
#include "tool/row.hpp"

namespace strew::bench {
namespace {

constexpr int name_width = 11;
constexpr int number_width = 11;

std::string size_text(double bytes) {
  if (bytes < 1e3) return decimal(bytes, 0) + " B";
  return bytes < 1e6 ? decimal(bytes / 1e3, 1) + " kB" : decimal(bytes / 1e6, 1) + " MB";
}

}  // namespace

table_reporter::table_reporter(const std::vector<timed_case>& cases) : operation_width_(name_width) {
  for (const timed_case& which : cases) {
    operation_width_ = std::max(operation_width_, static_cast<int>(name_of(which.op).size()) + 2);
  }
}

void table_reporter::print_names(std::string_view op, std::string_view reducer, std::string_view type,
                                 std::string_view width) {
  GetOutputStream() << std::left << std::setw(operation_width_) << op << std::setw(name_width) << reducer
                    << std::setw(name_width) << type << std::right << std::setw(5) << width;
}

bool table_reporter::ReportContext(const Context& /*context*/) {
  std::ostream& out = GetOutputStream();
  out << '\n';
  print_names("operation", "reducer", "type", "width");
  for (const char* heading : {"time, ms", "GB/s", "of floor", "scratch", "speed-up"})
    out << std::setw(number_width) << heading;
  out << '\n';
  return true;
}

void table_reporter::ReportRuns(const std::vector<Run>& runs) {
  std::ostream& out = GetOutputStream();
  for (const Run& run : runs) {
    const std::optional<row> r = row_of(run);
    if (!r) continue;
    print_names(r->operation, r->reducer.empty() ? "-" : r->reducer, r->type, r->width);
    if (!r->is_right) {
      out << "  WRONG RESULT" << (r->peer.empty() ? "" : " of " + r->peer) << '\n';
      continue;
    }
    for (const std::string& cell :
         {decimal(r->seconds * 1e3, 4), decimal(r->bytes_per_second / 1e9, 1), decimal(r->floor_share * 100, 0) + "%",
          size_text(r->scratch_bytes), decimal(r->speedup, 1) + "x"}) {
      out << ' ' << std::setw(number_width - 1) << cell;
    }
    if (!r->aggregate.empty()) out << "  " << r->aggregate;

    times& known = cases_[r->operation + "/" + r->reducer + "/" + r->width + (r->type == "float" ? "" : "/" + r->type)];
    if (r->peer.empty()) {
      known.own = r->seconds;
    } else {
      known.peers[r->peer] = r->seconds;
      out << "  " << r->peer;
      if (known.own > 0) out << ", " << decimal(r->seconds / known.own, 2) << "x strew's time";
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
