// Counts the work of each CUDA kernel path under the PTX simulator, as tables in Markdown. Counters show waste; they
// are not timings. Exits with 1 if one is over its bar. The optional argument is the number of items to a group.

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "counters/calls.cuh"
#include "counters/graph_calls.cuh"
#include "counters/order_calls.cuh"
#include "counters/table_calls.cuh"

namespace strew::bench {
namespace {

constexpr double default_group_size = 20;

const auto reset_counters = reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "ptxsim_reset_counters"));
const auto read_counter = reinterpret_cast<long long (*)(const char*)>(dlsym(RTLD_DEFAULT, "ptxsim_counter"));

double counter(const char* name) {
  const long long value = read_counter(name);
  if (value < 0) throw std::runtime_error(std::string("the simulator does not count ") + name);
  return static_cast<double>(value);
}

struct counts {
  double sectors;  // Over those of the arguments
  double busiest_warp;
  double hottest_address;  // Over the items
  double local_bytes;
  double waits;
};

double requested_bytes() {
  const double sectors =
      counter("global_load_sectors") + counter("global_store_sectors") + counter("global_atomic_sectors");
  return sectors * sector_bytes + counter("bytes_memset");
}

counts count(const kernel_path& path, const workload& w, const policy& where, options asked = {}) {
  reset_counters();
  path.run(where, w, asked);
  return {requested_bytes() / path.argument_bytes(w), counter("busiest_warp_instructions"),
          counter("hottest_address_atomics") / static_cast<double>(w.n), counter("local_bytes"),
          counter("host_synchronizations")};
}

bool meets_all_bars = true;

void print_cell(double value, int decimals, bool has_bar, double limit) {
  const bool is_over = has_bar && !(value <= limit);
  meets_all_bars = meets_all_bars && !is_over;
  std::printf(" %.*f%s |", decimals, value, is_over ? " OVER" : "");
}

void print_rows(int64_t width, double group_size) {
  const int64_t n = std::min<int64_t>(1 << 18, (1 << 22) / width);
  const workload even = make_workload(width, n, group_size, false);
  const workload skewed = make_workload(width, n, group_size, true);
  const workload small = make_workload(width, 3000, group_size, false);
  for (const kernel_path& path : paths) {
    const counts flat = count(path, even, cuda::par_nosync);
    const counts hub = count(path, skewed, cuda::par_nosync);
    const counts waiting = count(path, small, cuda::par, options().include_self());

    std::printf("| %d | %s |", static_cast<int>(width), path.name);
    for (const counts& each : {flat, hub}) {
      if (path.own_bar == bar::rows_once) {
        print_cell(each.sectors, 2, true, 2);  // Reading the rows for each set gives 2.4 or more.
      } else {
        print_cell(each.sectors, 2, path.own_bar == bar::sectors && width >= path.narrowest, width < 32 ? 1.6 : 1.3);
      }
    }
    print_cell(hub.busiest_warp / flat.busiest_warp, 2, true, 2);
    print_cell(32 * std::max(flat.hottest_address, hub.hottest_address), 2, path.own_bar == bar::atomics, 1);
    print_cell(flat.local_bytes + hub.local_bytes, 0, true, 0);
    print_cell(flat.waits + hub.waits, 0, true, 0);
    print_cell(waiting.waits, 0, true, 1);
    std::printf("\n");
  }
}

/// The launches and memsets of small calls: the most over some sizes, and over even groups and a hub.
void print_operations(double group_size) {
  const std::pair<const char*, int> bars[] = {
      {"CSR sum", 2},     {"COO sum", 2},          {"bag", 2},
      {"CSR softmax", 3}, {"`any_order` sum", 3},  {"`any_order` `index_add`", 3},
      {"scatter sum", 5}, {"`scatter_softmax`", 8}};
  std::vector<workload> sizes;
  sizes.push_back(make_workload(64, 10'000, group_size, false));
  sizes.push_back(make_workload(30, 10'000, group_size, true));
  sizes.push_back(make_workload(8, 100'000, group_size, false));
  sizes.push_back(make_workload(1, 100'000, group_size, false));
  std::puts("\n| call | operations | bar |\n|---|--:|--:|");
  for (const auto& [name, limit] : bars) {
    double most = 0;
    for (const workload& w : sizes) {
      reset_counters();
      path_named(name).run(cuda::par_nosync, w, {});
      most = std::max(most, counter("launches") + counter("memsets"));
    }
    std::printf("| %s |", name);
    print_cell(most, 0, true, limit);
    std::printf(" %d |\n", limit);
  }
}

/// The counts of one call over several workloads, of which the first is even.
struct skew_counts {
  double operations = 0;  // The most
  double local_bytes = 0;
  double waits = 0;
  std::vector<double> busiest_warps;

  template <class Path, class Workload>
  void add(const Path& path, const Workload& w) {
    reset_counters();
    path.run(cuda::par_nosync, w);
    operations = std::max(operations, counter("launches") + counter("memsets"));
    local_bytes += counter("local_bytes");
    waits += counter("host_synchronizations");
    busiest_warps.push_back(counter("busiest_warp_instructions"));
  }

  /// Prints each later workload's busiest warp over the first's, the local bytes and the waits.
  void end_row() const {
    for (std::size_t k = 1; k < busiest_warps.size(); ++k) print_cell(busiest_warps[k] / busiest_warps[0], 2, true, 2);
    print_cell(local_bytes, 0, true, 0);
    print_cell(waits, 0, true, 0);
    std::printf("\n");
  }
};

/// Prints a row for each call through a graph, from its counts with even groups and with a hub.
void print_graph_rows(const graph_workload& even, const graph_workload& skewed) {
  for (const graph_path& path : graph_paths) {
    skew_counts all;
    all.add(path, even);
    all.add(path, skewed);
    std::printf("| %d | %d × %d | %s |", static_cast<int>(even.edges.edge_count()), static_cast<int>(even.heads),
                static_cast<int>(even.width), path.name);
    print_cell(all.operations, 0, true, 2);
    all.end_row();
  }
}

void print_graph_calls(double group_size) {
  std::puts(
      "\n| edges | heads × width | call through a graph | operations | busiest warp | local bytes | waits, "
      "`par_nosync` |\n|--:|--:|---|--:|--:|--:|--:|");
  const auto print_graph = [&](int64_t edges, std::initializer_list<std::pair<int, int>> shapes) {
    const auto even = make_counted_graph(edges, group_size, false);
    const auto skewed = make_counted_graph(edges, group_size, true);
    for (const auto& [heads, width] : shapes) print_graph_rows({even, heads, width}, {skewed, heads, width});
  };
  print_graph(10'000, {{1, 64}, {8, 16}, {2, 30}});
  print_graph(100'000, {{1, 4}, {1, 32}});
}

/// Prints a row for each call with many tables, from its counts with even look-ups, a hot row and a long bag.
void print_table_rows(int64_t features, const std::vector<int64_t>& widths, double bag_size) {
  const auto make = [&](table_skew skew) { return table_workload{{features, widths, bag_size, skew}}; };
  const table_workload workloads[] = {make(table_skew::none), make(table_skew::hot_row), make(table_skew::long_bag)};
  const std::string span =
      std::to_string(widths.front()) + (widths.size() > 1 ? " to " + std::to_string(widths.back()) : "");
  for (const table_path& path : table_paths) {
    skew_counts all;
    double sectors = 0;
    for (const table_workload& w : workloads) {
      all.add(path, w);
      sectors = std::max(sectors, requested_bytes() / path.argument_bytes(w));
    }
    std::printf("| %d | %s | %s |", static_cast<int>(features), span.c_str(), path.name);
    print_cell(all.operations, 0, true, path.operations);
    print_cell(sectors, 2, false, 0);
    all.end_row();
  }
}

void print_table_calls(double bag_size) {
  std::puts(
      "\n| tables | widths | call | operations | sectors | busiest warp, hot row | busiest warp, long bag | local "
      "bytes "
      "| waits, `par_nosync` |\n|--:|--:|---|--:|--:|--:|--:|--:|--:|");
  print_table_rows(2, {32}, bag_size);
  print_table_rows(26, {128}, bag_size);
  print_table_rows(26, {16, 32, 64, 128}, bag_size);
  print_table_rows(200, {32}, bag_size);
}

/// Prints a row for each call that orders, from its counts with even groups, a hub, and as many groups as items.
void print_order_calls(int64_t n, double group_size) {
  const int64_t m = groups_for(n, group_size);
  const order_workload workloads[] = {
      {problem(uniform(n, m, 0))}, {problem(uniform(n, m, 0.9))}, {problem(uniform(n, n, 0))}};
  std::puts(
      "\n| items | call | operations | busiest warp, hub | busiest warp, tiny groups | local bytes | waits, "
      "`par_nosync` |\n|--:|---|--:|--:|--:|--:|--:|");
  for (const order_path& path : order_paths) {
    skew_counts all;
    for (const order_workload& w : workloads) all.add(path, w);
    std::printf("| %d | `%s` |", static_cast<int>(n), path.name);
    print_cell(all.operations, 0, false, 0);
    all.end_row();
  }
}

/// Counts a CSR sum, and returns the bytes of its arguments.
double count_csr(int64_t n, int64_t width, double group_size) {
  const problem host(uniform(n, groups_for(n, group_size), 0));
  const device_array<int64_t> offsets(host.offsets);
  const device_array<float> items(std::vector<float>(static_cast<std::size_t>(n * width), 1));
  const device_array<float> out(static_cast<std::size_t>(host.groups * width));
  reset_counters();
  reduce(cuda::par_nosync, view(items, {n, width}), by_offsets(offsets), view(out, {host.groups, width}), sum<>{},
         options());
  return static_cast<double>(items.bytes() + out.bytes() + offsets.bytes());
}

/// The bars on instructions are for groups of the default size.
void print_instructions(double group_size) {
  const auto print_row = [&](const std::string& what, double value, int limit) {
    std::printf("| %s |", what.c_str());
    print_cell(value, 1, group_size == default_group_size, limit);
    std::printf(" %d |\n", limit);
  };
  std::puts("\n| CSR sum | count | bar |\n|---|--:|--:|");
  count_csr(10'000, 64, group_size);
  print_row("10,000 × 64: instructions of each launch's busiest warp, summed", counter("busiest_warp_instructions"),
            1200);
  print_row("10,000 × 64: SMs of 132 that get no block", std::max(132 - counter("blocks"), 0.0), 0);
  for (const auto& [width, limit] : {std::pair(1, 43), std::pair(4, 43), std::pair(30, 30), std::pair(31, 30)}) {
    const double bytes = count_csr((1 << 22) / width, width, group_size);
    print_row("4M values of width " + std::to_string(width) + ": warp instructions for 128 bytes",
              counter("warp_instructions") * 128 / bytes, limit);
  }
}

}  // namespace
}  // namespace strew::bench

int main(int argc, char** argv) {
  namespace bench = strew::bench;
  const double group_size = argc > 1 ? std::atof(argv[1]) : bench::default_group_size;
  if (bench::read_counter == nullptr || argc > 2 || !(group_size >= 0.01)) {
    std::fprintf(stderr, "usage: bench/counters/run [ITEMS_TO_A_GROUP]; this program runs only under the simulator\n");
    return 2;
  }
  std::puts(
      "| width | call | sectors, uniform | sectors, hub | busiest warp | hottest address | local bytes | waits, "
      "`par_nosync` | waits, `par` |\n|--:|---|--:|--:|--:|--:|--:|--:|--:|");
  for (const std::int64_t width : {1, 4, 32, 128}) bench::print_rows(width, group_size);
  bench::print_operations(group_size);
  bench::print_graph_calls(group_size);
  bench::print_table_calls(group_size);
  bench::print_order_calls(50'000, group_size);
  bench::print_instructions(group_size);
  return bench::meets_all_bars ? 0 : 1;
}
