// Counts the work of each CUDA kernel path under the PTX simulator, as a table in Markdown. Counters show waste; they
// are not timings. Exits with 1 if one is over its bar. The optional argument is the number of items to a group.

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "counters/workload.cuh"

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

using policy = std::remove_const_t<decltype(cuda::par)>;

enum class bar { none, sectors, rows_once, atomics };

struct kernel_path {
  const char* name;
  bar own_bar;  // Besides those that hold for all
  double (*argument_bytes)(const workload&);
  void (*run)(const policy&, const workload&, options);
  int64_t narrowest = 1;  // The width from which it meets the bar on sectors
};

template <class Groups, class Reducer = sum<>>
void reduce_by(const Groups& groups, const policy& where, const workload& w, options asked, Reducer reducer = {}) {
  strew::reduce(where, w.items(), groups, w.groups(), reducer, asked);
}

template <class Table>
void bags_of(const Table& table, const policy& where, const workload& w, options asked) {
  embedding_bag(where, table, w.rows, by_offsets(w.offsets), w.groups(), asked);
}

template <class Gradient>
void table_gradient_into(const Gradient& gradient, const policy& where, const workload& w, options asked) {
  embedding_bag_backward(where, w.items(), w.hot_rows, by_offsets(w.offsets), none, w.groups(), gradient, asked);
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
    {"CSR logsumexp", bar::sectors, csr_bytes,
     [](auto& p, auto& w, options o) { reduce_by(by_offsets(w.offsets), p, w, o, logsumexp{}); }},
    {"CSR mean, min, max and stddev", bar::sectors, four_outputs_bytes,
     [](auto& p, auto& w, options o) {
       segment_csr(p, w.items(), w.offsets, outputs(w.set(0), w.set(1), w.set(2), w.set(3)),
                   fuse(mean{}, min{}, max{}, stddev{}), o);
     },
     4},
    {"CSR softmax", bar::sectors, softmax_bytes,
     [](auto& p, auto& w, options o) { softmax(p, w.items(), by_offsets(w.offsets), w.item_results(), o); }},
    {"table gradient", bar::sectors, table_gradient_bytes,
     [](auto& p, auto& w, options o) { table_gradient_into(w.item_results(), p, w, o); }, 128},
    {"compact table gradient", bar::none, table_gradient_bytes,
     [](auto& p, auto& w, options o) {
       table_gradient_into(compact(view(w.distinct_rows), w.item_results(), view(w.distinct_count)), p, w, o);
     }},
    {"`index_add`", bar::none, update_bytes,
     [](auto& p, auto& w, options o) { index_add(p, w.items(), w.targets, w.item_results(), o); }},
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
