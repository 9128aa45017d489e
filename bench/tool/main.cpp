#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/fields.hpp"
#include "support/generate.hpp"
#include "support/memory.hpp"
#include "support/read_graph.hpp"
#include "tool/arguments.hpp"
#include "tool/device.hpp"
#include "tool/suite.hpp"
#include "tool/table.hpp"

namespace strew::bench {
namespace {

constexpr double power_law_exponent = 0.8;
constexpr double hub_share = 0.9;
constexpr double default_min_seconds = 0.1;  // Google Benchmark's own half second would make a run take minutes

// What strew-bench needs to know of Google Benchmark's flags, which that library does not reveal.
struct benchmark_flags {
  bool own_format = false;
  bool own_min_time = false;

  explicit benchmark_flags(const std::vector<std::string_view>& words) {
    for (const std::string_view word : words) {
      if (starts_with(word, "--benchmark_format=")) own_format = true;
      if (starts_with(word, "--benchmark_min_time=")) own_min_time = true;
    }
  }
};

// A fact about the run, for the reader and for the context of Google Benchmark's JSON.
void report(std::ostream& out, const std::string& key, const std::string& text) {
  out << std::left << std::setw(11) << key + ":" << text << '\n' << std::flush;
  benchmark::AddCustomContext(key, text);
}

grouping generate(const arguments& args, std::ostream& out) {
  if (args.spread == skew::zipf) {
    report(out, "graph", "generated, power law with exponent " + one_decimal(power_law_exponent));
    return power_law(args.items, args.groups, power_law_exponent);
  }
  const bool has_hub = args.spread == skew::hub;
  report(out, "graph", has_hub ? "generated, uniform but for a hub" : "generated, uniform");
  return uniform(args.items, args.groups, has_hub ? hub_share : 0);
}

grouping load(const arguments& args, std::ostream& out) {
  if (!args.graph_path) return generate(args, out);
  graph edges = read_graph(*args.graph_path, args.columns);
  report(out, "graph", *args.graph_path + ", grouped by " + (args.group_by_source ? "source" : "target"));
  for (const std::string& notice : edges.notices) out << "notice:    " << notice << '\n';
  return std::move(args.group_by_source ? edges.sources : edges.targets);
}

std::string describe(const grouping& groups) {
  const group_statistics statistics = statistics_of(groups);
  const double empty_share = static_cast<double>(statistics.empty) / static_cast<double>(groups.group_count);
  return std::to_string(groups.item_count()) + " items, " + std::to_string(groups.group_count) + " groups, largest " +
         std::to_string(statistics.largest) + ", " + one_decimal(100 * empty_share) + "% empty";
}

std::unique_ptr<device> make_device(const arguments& args) {
  if (!args.on_cuda) return make_cpu_device(args.threads);
#ifdef STREW_BENCH_HAS_CUDA
  return make_cuda_device();
#else
  throw std::runtime_error("this build has no CUDA: configure it with -DSTREW_ENABLE_CUDA=ON");
#endif
}

double find_bandwidth(const arguments& args, device& target, std::ostream& out) {
  const auto [speed, how] = args.bandwidth ? floor_bandwidth{*args.bandwidth, "as given"} : target.measure_bandwidth();
  report(out, "bandwidth", one_decimal(speed / 1e9) + " GB/s " + how);
  return speed;
}

int run(const arguments& args, const benchmark_flags& flags) {
  std::ostream& out = flags.own_format ? std::cerr : std::cout;  // JSON and CSV get standard output to themselves
  grouping groups = load(args, out);
  report(out, "input", describe(groups));
  if (args.describe_only) return EXIT_SUCCESS;

  const std::int64_t largest_width = *std::max_element(args.widths.begin(), args.widths.end());
  require_memory(peak_bytes(groups, largest_width), "width " + std::to_string(largest_width) + " (see --widths)");

  const auto target = make_device(args);
  report(out, "device", target->description());
  const double bandwidth = find_bandwidth(args, *target, out);

  const problem data(std::move(groups), largest_width);
  suite cases(*target, data, bandwidth);
  const auto min_seconds = flags.own_min_time ? std::nullopt : std::optional(default_min_seconds);
  for (const timed_case& which : combine(args.operations, args.reducers, args.widths)) {
    cases.add(which, min_seconds);
    for (const std::string& peer : target->peers(which))
      cases.add({which.op, which.reducer, which.width, peer}, min_seconds);
  }
  table_reporter table;
  const std::size_t matched = benchmark::RunSpecifiedBenchmarks(flags.own_format ? nullptr : &table);

  for (const std::string& failure : cases.failures()) std::cerr << "strew-bench: " << failure << '\n';
  return matched > 0 && cases.failures().empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

void print_help() {
  std::cout << usage << std::flush;
  benchmark::PrintDefaultHelp();
}

}  // namespace
}  // namespace strew::bench

int main(int argc, char** argv) {
  namespace bench = strew::bench;
  constexpr int usage_status = 2;
  try {
    const bench::benchmark_flags flags({argv + 1, argv + argc});
    benchmark::Initialize(&argc, argv, bench::print_help);
    return bench::run(bench::parse_arguments({argv + 1, argv + argc}), flags);
  } catch (const bench::usage_error& error) {
    std::cerr << "strew-bench: " << error.what() << "\nstrew-bench --help lists the options.\n";
    return usage_status;
  } catch (const std::exception& error) {
    std::cerr << "strew-bench: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
