// Counts the work of each CUDA kernel path under the PTX simulator, as a table in Markdown. Counters show waste; they
// are not timings. Exits with 1 if one is over its bar. The optional argument is the number of items to a group.

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <strew/cuda.cuh>
#include <string>
#include <vector>

#include "support/generate.hpp"
#include "tool/cuda/runtime.hpp"
#include "tool/problem.hpp"

namespace strew::bench {
namespace {

using std::int64_t;

constexpr double sector_bytes = 32;

constexpr double default_group_size = 20;

constexpr int64_t weight_sets = 8;

const auto reset_counters = reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "ptxsim_reset_counters"));
const auto read_counter = reinterpret_cast<long long (*)(const char*)>(dlsym(RTLD_DEFAULT, "ptxsim_counter"));

double counter(const char* name) {
  const long long value = read_counter(name);
  if (value < 0) throw std::runtime_error(std::string("the simulator does not count ") + name);
  return static_cast<double>(value);
}

struct workload {
  int64_t width;
  problem host;
  int64_t n = host.items;
  int64_t m = host.groups;
  device_array<int64_t> ids{host.index};
  device_array<int64_t> sorted_ids{host.sorted_index};
  device_array<int64_t> offsets{host.offsets};
  device_array<int64_t> lengths{group_sizes({host.index, m})};
  device_array<float> per_item{std::vector<float>(static_cast<std::size_t>(n * width), 1)};
  device_array<float> per_group{std::vector<float>(static_cast<std::size_t>(m * width))};
  cuda::plan plan = make_plan(cuda::par, by_index(ids, m));

  // For bags, whose tables have n rows
  std::vector<int64_t> host_rows = uniform(n, n, 0).ids;
  device_array<int64_t> rows{host_rows};
  device_array<std::uint8_t> codes{
      std::vector<std::uint8_t>(static_cast<std::size_t>(n * quantized8_row_bytes(width)))};
  device_array<float> weights{std::vector<float>(static_cast<std::size_t>(weight_sets * n), 1)};
  device_array<float> per_set{std::vector<float>(weight_sets * per_group.size())};

  view<float> items() const { return view(per_item, {n, width}); }
  view<float> groups() const { return view(per_group, {m, width}); }
};

// The sizes of a call's arguments. A gathered row counts each time.
double csr_bytes(const workload& w) {
  return static_cast<double>(w.per_item.bytes() + w.per_group.bytes() + w.offsets.bytes());
}
double coo_bytes(const workload& w) {
  return static_cast<double>(w.per_item.bytes() + w.per_group.bytes() + w.ids.bytes());
}
double csr_gather_bytes(const workload& w) { return static_cast<double>(2 * w.per_item.bytes() + w.offsets.bytes()); }
double coo_gather_bytes(const workload& w) { return static_cast<double>(2 * w.per_item.bytes() + w.ids.bytes()); }
double weight_sets_bytes(const workload& w) {
  return static_cast<double>(w.per_item.bytes() + w.weights.bytes() + w.per_set.bytes() + w.offsets.bytes());
}

// A row at a random place counts with the whole sectors that it lies in.
double looked_up_bytes(const workload& w, int64_t row_bytes) {
  constexpr auto sector = static_cast<int64_t>(sector_bytes);
  int64_t sectors = 0;
  for (const int64_t row : w.host_rows) sectors += ((row + 1) * row_bytes - 1) / sector - row * row_bytes / sector + 1;
  return static_cast<double>(sectors * sector) + static_cast<double>(w.rows.bytes());
}

double bag_bytes(const workload& w, int64_t row_bytes) {
  return looked_up_bytes(w, row_bytes) + static_cast<double>(w.offsets.bytes() + w.per_group.bytes());
}

workload make_workload(int64_t width, int64_t n, double group_size, double hub_share) {
  const auto m = std::max<int64_t>(static_cast<int64_t>(static_cast<double>(n) / group_size), 1);
  return {width, problem(uniform(n, m, hub_share))};
}

using policy = std::remove_const_t<decltype(cuda::par)>;

enum class bar { none, sectors, rows_once, atomics };

struct kernel_path {
  const char* name;
  bar own_bar;  // Besides those that hold for all
  double (*argument_bytes)(const workload&);
  void (*run)(const policy&, const workload&, options);
};

template <class Groups, class Reducer = sum<>>
void reduce_by(const Groups& groups, const policy& where, const workload& w, options asked, Reducer reducer = {}) {
  strew::reduce(where, w.items(), groups, w.groups(), reducer, asked);
}

template <class Table>
void bags_of(const Table& table, const policy& where, const workload& w, options asked) {
  embedding_bag(where, table, w.rows, by_offsets(w.offsets), w.groups(), asked);
}

const kernel_path paths[] = {
    {"CSR sum", bar::sectors, csr_bytes,
     [](auto& p, auto& w, options o) { reduce_by(by_offsets(w.offsets), p, w, o); }},
    {"COO sum", bar::sectors, coo_bytes,
     [](auto& p, auto& w, options o) { reduce_by(by_sorted_index(w.sorted_ids), p, w, o); }},
    {"lengths sum", bar::none, csr_bytes,
     [](auto& p, auto& w, options o) { reduce_by(by_lengths(w.lengths), p, w, o); }},
    {"scatter sum", bar::none, coo_bytes, [](auto& p, auto& w, options o) { reduce_by(by_index(w.ids), p, w, o); }},
    {"plan sum", bar::none, coo_bytes, [](auto& p, auto& w, options o) { reduce_by(w.plan, p, w, o); }},
    {"`any_order` sum", bar::atomics, coo_bytes,
     [](auto& p, auto& w, options o) { reduce_by(by_index(w.ids), p, w, o.any_order()); }},
    {"scatter max", bar::atomics, coo_bytes,
     [](auto& p, auto& w, options o) { reduce_by(by_index(w.ids), p, w, o, max{}); }},
    {"CSR gather", bar::sectors, csr_gather_bytes,
     [](auto& p, auto& w, options o) { gather_csr(p, w.groups(), w.offsets, w.items(), o); }},
    {"COO gather", bar::sectors, coo_gather_bytes,
     [](auto& p, auto& w, options o) { gather_coo(p, w.groups(), w.sorted_ids, w.items(), o); }},
    {"bag", bar::sectors, [](auto& w) { return bag_bytes(w, 4 * w.width); },
     [](auto& p, auto& w, options o) { bags_of(w.items(), p, w, o); }},
    {"weighted bag", bar::sectors, [](auto& w) { return bag_bytes(w, 4 * w.width) + 4 * static_cast<double>(w.n); },
     [](auto& p, auto& w, options o) {
       embedding_bag(p, w.items(), w.rows, view(w.weights.data(), {w.n}), by_offsets(w.offsets), w.groups(), o);
     }},
    {"8-bit bag", bar::sectors, [](auto& w) { return bag_bytes(w, quantized8_row_bytes(w.width)); },
     [](auto& p, auto& w, options o) { bags_of(quantized8(w.codes.data(), w.n, w.width), p, w, o); }},
    {"4-bit bag", bar::sectors, [](auto& w) { return bag_bytes(w, quantized4_row_bytes(w.width)); },
     [](auto& p, auto& w, options o) { bags_of(quantized4(w.codes.data(), w.n, w.width), p, w, o); }},
    {"CSR, 8 sets of weights", bar::rows_once, weight_sets_bytes,
     [](auto& p, auto& w, options o) {
       weighted_scatter(p, w.items(), view(w.weights, {weight_sets, w.n}), by_offsets(w.offsets),
                        view(w.per_set, {weight_sets, w.m, w.width}), o);
     }},
};

struct counts {
  double sectors;  // Over those of the arguments
  double busiest_warp;
  double hottest_address;  // Over the items
  double local_bytes;
  double waits;
};

counts count(const kernel_path& path, const workload& w, const policy& where, options asked = {}) {
  reset_counters();
  path.run(where, w, asked);
  const double sectors = counter("global_load_sectors") + counter("global_store_sectors") +
                         counter("global_atomic_sectors") + counter("bytes_memset") / sector_bytes;
  return {sectors * sector_bytes / path.argument_bytes(w), counter("busiest_warp_instructions"),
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
  const workload even = make_workload(width, n, group_size, 0);
  const workload skewed = make_workload(width, n, group_size, 0.9);
  const workload small = make_workload(width, 3000, group_size, 0);
  cuda::status status;  // Without one, par_nosync would not check a bag's ids.
  for (const kernel_path& path : paths) {
    const counts flat = count(path, even, cuda::par_nosync.report_to(status));
    const counts hub = count(path, skewed, cuda::par_nosync.report_to(status));
    const counts waiting = count(path, small, cuda::par, options().include_self());

    std::printf("| %d | %s |", static_cast<int>(width), path.name);
    for (const counts& each : {flat, hub}) {
      if (path.own_bar == bar::rows_once) {
        print_cell(each.sectors, 2, true, 2);  // Reading the rows for each set gives 2.4 or more.
      } else {
        print_cell(each.sectors, 2, path.own_bar == bar::sectors, width < 32 ? 1.6 : 1.3);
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
  return bench::meets_all_bars ? 0 : 1;
}
