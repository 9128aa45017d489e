#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/fields.hpp"
#include "support/memory.hpp"
#include "tool/arguments.hpp"
#include "tool/device.hpp"
#include "tool/files.hpp"
#include "tool/help.hpp"
#include "tool/input.hpp"
#include "tool/progress.hpp"
#include "tool/selection.hpp"
#include "tool/suite.hpp"
#include "tool/table.hpp"

namespace strew::bench {
namespace {

constexpr double default_min_seconds = 0.1;  // Google Benchmark's own half second would make a run take minutes

// What strew-bench needs to know of Google Benchmark's flags, which that library does not reveal.
struct benchmark_flags {
  bool wants_help = false;
  bool own_format = false;
  bool own_min_time = false;
  std::optional<std::string> out_path;

  explicit benchmark_flags(const std::vector<std::string_view>& words) {
    for (const std::string_view word : words) {
      if (word == "-h" || starts_with(word, "--help")) wants_help = true;
      if (starts_with(word, "--benchmark_format=")) own_format = true;
      if (starts_with(word, "--benchmark_min_time=")) own_min_time = true;
      if (starts_with(word, "--benchmark_out=")) out_path = word.substr(word.find('=') + 1);
    }
  }
};

void print(std::ostream& out, const std::string& key, const std::string& text) {
  out << std::left << std::setw(11) << key + ":" << text << '\n' << std::flush;
}

// A fact about the run, for the reader and for the context of Google Benchmark's JSON.
void report(std::ostream& out, const std::string& key, const std::string& text) {
  print(out, key, text);
  benchmark::AddCustomContext(key, text);
}

graph load_and_describe(const arguments& args, std::ostream& out) {
  input read = load(args);
  report(out, args.has_bags() ? "bags" : "graph", read.origin);
  for (const std::string& notice : read.edges.notices) print(out, "notice", notice);
  report(out, "input", describe_groups(read.edges.targets));
  report(out, "table", describe_table(read.edges.sources));
  return std::move(read.edges);
}

std::unique_ptr<device> make_device(const arguments& args) {
  if (!args.on_cuda) return make_cpu_device(args.threads);
#ifdef STREW_BENCH_HAS_CUDA
  return make_cuda_device();
#else
  throw std::runtime_error("this build has no CUDA: build the preset bench, with -DSTREW_ENABLE_CUDA=ON");
#endif
}

void require_memory_for(const std::vector<timed_case>& cases, const problem_size& size, bool is_from_file) {
  const std::int64_t rows = std::max(size.groups, size.table_rows);
  const std::string cause = is_from_file && rows > size.items
                                ? ", with a row for each id up to the largest, " + std::to_string(rows - 1) + ","
                                : "";
  for (const timed_case& which : cases)
    require_memory(peak_bytes(which, size), name_of(which) + " (see --widths)" + cause);
}

double find_bandwidth(const arguments& args, device& target, std::ostream& out) {
  const auto measure = [&] {
    const progress shown("measuring the bandwidth");
    return target.measure_bandwidth();
  };
  const auto [speed, note] = args.bandwidth ? floor_bandwidth{*args.bandwidth, "as given"} : measure();
  report(out, "bandwidth", decimal(speed / 1e9, 1) + " GB/s " + note);
  return speed;
}

int run(const arguments& args, const benchmark_flags& flags) {
  std::ostream& out = flags.own_format ? std::cerr : std::cout;  // JSON and CSV get standard output to themselves
  std::vector<timed_case> cases = choose_cases(args);
  if (args.describe_only) {
    load_and_describe(args, out);
    return EXIT_SUCCESS;
  }

  // All that can be refused without the input is refused before it.
  const auto target = make_device(args);
  const std::string unbuilt = drop_unbuilt(cases, [&](const timed_case& which) { return target->is_built(which); });
  if (cases.empty()) throw std::runtime_error(unbuilt);
  if (!args.input_path()) require_memory_for(cases, generated_size(args), false);

  graph edges = load_and_describe(args, out);
  require_memory_for(cases, {edges.targets.item_count(), edges.targets.group_count, edges.sources.group_count},
                     args.input_path().has_value());
  table_reporter table(cases, args.names_kernels);
  reporters all(flags.own_format ? *benchmark::CreateDefaultDisplayReporter() : table, args.json_path, args.csv_path);
  report(out, "device", target->description());
  if (!unbuilt.empty()) print(out, "notice", unbuilt);
  const double bandwidth = find_bandwidth(args, *target, out);

  const problem data(std::move(edges.targets), std::move(edges.sources));
  suite timed(*target, data, bandwidth);
  const auto min_seconds = flags.own_min_time ? std::nullopt : std::optional(default_min_seconds);
  for (const timed_case& which : cases) {
    timed.add(which, min_seconds);
    for (const std::string& peer : target->peers(which))
      timed.add({which.op, which.reducer, which.width, which.type, peer}, min_seconds);
  }
  const std::size_t matched = benchmark::RunSpecifiedBenchmarks(&all);

  for (const std::string& failure : timed.failures()) std::cerr << "strew-bench: " << failure << '\n';
  all.close();
  return matched > 0 && timed.failures().empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

void print_help() {
  print_usage(std::cout);
  benchmark::PrintDefaultHelp();
}

// Stands in for Google Benchmark's help, which it prints with a status of 0 when one of its flags has a bad value.
void reject_benchmark_value() {
  throw usage_error("a --benchmark_ flag has a value that it does not take; the formats are console, json and csv");
}

}  // namespace
}  // namespace strew::bench

int main(int argc, char** argv) {
  namespace bench = strew::bench;
  constexpr int usage_status = 2;
  try {
    const bench::benchmark_flags flags({argv + 1, argv + argc});
    if (flags.wants_help) {
      bench::print_help();
      return EXIT_SUCCESS;
    }
    benchmark::Initialize(&argc, argv, bench::reject_benchmark_value);
    return bench::run(bench::parse_arguments({argv + 1, argv + argc}, flags.out_path), flags);
  } catch (const bench::usage_error& error) {
    std::cerr << "strew-bench: " << error.what() << "\nstrew-bench --help lists the options.\n";
    return usage_status;
  } catch (const std::bad_alloc&) {
    std::cerr << "strew-bench: out of memory; try smaller --widths or a smaller input\n";
    return EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << "strew-bench: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
