#include "tool/table.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <string>
#include <utility>

#include "support/fields.hpp"

namespace strew::bench {
namespace {

constexpr int name_width = 11;
constexpr int number_width = 11;

std::string size_text(double bytes) {
  if (bytes < 1e3) return decimal(bytes, 0) + " B";
  return bytes < 1e6 ? decimal(bytes / 1e3, 1) + " kB" : decimal(bytes / 1e6, 1) + " MB";
}

const operation_facts& facts_of_row(const row& r) {
  return *std::find_if(all_operations.begin(), all_operations.end(),
                       [&](const operation_facts& op) { return op.name == r.operation; });
}

bool computes_the_same(const row& a, const row& b) {
  return facts_of_row(a).does == facts_of_row(b).does && a.reducer == b.reducer && a.type == b.type &&
         a.width == b.width;
}

template <class T, class Matches>
T& found_or_added(std::vector<T>& list, Matches matches) {
  const auto found = std::find_if(list.begin(), list.end(), matches);
  return found == list.end() ? list.emplace_back() : *found;
}

// The calls that compute the same thing, set by set. A later row of a call replaces an earlier one, so medians count.
std::vector<std::vector<row>> contests_of(const std::vector<row>& rows) {
  std::vector<std::vector<row>> contests;
  for (const row& r : rows) {
    auto& calls = found_or_added(contests, [&](const auto& others) { return computes_the_same(others.front(), r); });
    found_or_added(calls, [&](const row& call) { return call.operation == r.operation; }) = r;
  }
  return contests;
}

}  // namespace

table_reporter::table_reporter(const std::vector<timed_case>& cases, bool names_kernels)
    : operation_width_(name_width), names_kernels_(names_kernels) {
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
  out << (names_kernels_ ? "  kernels\n" : "\n");
  return true;
}

void table_reporter::ReportRuns(const std::vector<Run>& runs) {
  std::ostream& out = GetOutputStream();
  for (const Run& run : runs) {
    const std::optional<row> r = row_of(run);
    if (!r) continue;
    print_names(r->operation, r->reducer.empty() ? "-" : r->reducer, r->type, r->width);
    if (!r->is_right) {
      out << (r->peer.empty() ? "  WRONG RESULT" : "  FAILURE of " + r->peer) << '\n';
      continue;
    }
    for (const std::string& cell :
         {decimal(r->seconds * 1e3, 4), decimal(r->bytes_per_second / 1e9, 1), decimal(r->floor_share * 100, 0) + "%",
          size_text(r->scratch_bytes), decimal(r->speedup, 1) + "x"}) {
      out << ' ' << std::setw(number_width - 1) << cell;
    }
    if (names_kernels_) out << "  " << (r->kernels.empty() ? "-" : r->kernels);
    if (!r->aggregate.empty()) out << "  " << r->aggregate;

    times& known = cases_[r->operation + "/" + r->reducer + "/" + r->width + (r->type == "float" ? "" : "/" + r->type)];
    if (r->peer.empty()) {
      known.own = r->seconds;
      own_rows_.push_back(*r);
    } else {
      known.peers[r->peer] = r->seconds;
      out << "  " << r->peer;
      if (known.own > 0) out << ", " << decimal(r->seconds / known.own, 2) << "x strew's time";
    }
    out << '\n';
  }
}

void table_reporter::Finalize() {
  print_fastest();
  print_ratio_to_peers();
}

void table_reporter::print_fastest() {
  std::ostream& out = GetOutputStream();
  const char* heading = "\nthe fastest of the calls that compute the same thing:\n";
  for (std::vector<row>& calls : contests_of(own_rows_)) {
    if (calls.size() < 2) continue;
    std::sort(calls.begin(), calls.end(), [](const row& a, const row& b) { return a.seconds < b.seconds; });
    const row& best = calls.front();
    out << std::exchange(heading, "");
    print_names(best.operation, best.reducer.empty() ? "-" : best.reducer, best.type, best.width);
    out << ' ' << std::setw(number_width - 1) << decimal(best.seconds * 1e3, 4);
    for (std::size_t k = 1; k < calls.size(); ++k) {
      out << (k == 1 ? "  then " : ", ") << calls[k].operation << ' ' << decimal(calls[k].seconds / best.seconds, 2)
          << 'x';
    }
    out << '\n';
  }
}

void table_reporter::print_ratio_to_peers() {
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
