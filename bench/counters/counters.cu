// Counts the work of each CUDA kernel path under the PTX simulator, as a table in Markdown. Counters show waste; they
// are not timings. Exits with 1 if one is over its bar.

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <strew/cuda.cuh>
#include <string>
#include <vector>

namespace {

using std::int64_t;

constexpr int64_t items_per_group = 20;
constexpr double hub_share = 0.9;
constexpr int64_t sector_bytes = 32;

const auto reset_counters = reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "ptxsim_reset_counters"));
const auto counter = reinterpret_cast<long long (*)(const char*)>(dlsym(RTLD_DEFAULT, "ptxsim_counter"));

template <class T>
class device_array {
 public:
  explicit device_array(const std::vector<T>& values) : size_(static_cast<int64_t>(values.size())) {
    T* memory = nullptr;
    cudaMalloc(&memory, values.size() * sizeof(T));
    memory_.reset(memory, cudaFree);
    if (cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice) != cudaSuccess) {
      throw std::runtime_error("cannot copy to the device");
    }
  }

  T* data() const { return memory_.get(); }
  int64_t size() const { return size_; }
  int64_t bytes() const { return size_ * int64_t{sizeof(T)}; }

 private:
  int64_t size_;
  std::shared_ptr<T> memory_;
};

std::vector<int64_t> random_ids(int64_t n, int64_t m, bool has_hub) {
  std::mt19937_64 random(1);
  std::vector<int64_t> ids(static_cast<std::size_t>(n));
  for (int64_t& id : ids) {
    const bool is_hub = has_hub && static_cast<double>(random() % 1000) < 1000 * hub_share;
    id = is_hub ? m / 2 : static_cast<int64_t>(random() % static_cast<std::uint64_t>(m));
  }
  return ids;
}

std::vector<int64_t> sorted(std::vector<int64_t> ids) {
  std::sort(ids.begin(), ids.end());
  return ids;
}

std::vector<int64_t> offsets_of(const std::vector<int64_t>& ids, int64_t m) {
  std::vector<int64_t> offsets(static_cast<std::size_t>(m + 1));
  for (const int64_t id : ids) ++offsets[static_cast<std::size_t>(id + 1)];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

struct workload {
  int64_t width;
  bool has_hub;
  int64_t n = std::min<int64_t>(1 << 19, (1 << 22) / width);
  int64_t m = n / items_per_group;
  std::vector<int64_t> host_ids = random_ids(n, m, has_hub);
  device_array<int64_t> ids{host_ids};
  device_array<int64_t> sorted_ids{sorted(host_ids)};
  device_array<int64_t> offsets{offsets_of(host_ids, m)};
  device_array<float> items{std::vector<float>(static_cast<std::size_t>(n * width), 1)};
  device_array<float> out{std::vector<float>(static_cast<std::size_t>(m * width))};
  strew::cuda::plan plan = strew::make_plan(strew::cuda::par, strew::by_index(ids, m));
};

using policy = std::remove_const_t<decltype(strew::cuda::par)>;

template <class Groups, class Reducer = strew::sum<>>
void reduce(const policy& where, const workload& w, const Groups& groups, strew::options options,
            Reducer reducer = {}) {
  strew::reduce(where, strew::view(w.items, {w.n, w.width}), groups, strew::view(w.out, {w.m, w.width}), reducer,
                options);
}

struct kernel_path {
  const char* name;
  std::function<void(const policy&, const workload&, strew::options)> run;
  bool reads_offsets;
  bool has_sector_bar;
  bool has_atomic_bar;
};

const kernel_path paths[] = {
    {"CSR sum", [](auto& p, auto& w, auto o) { reduce(p, w, strew::by_offsets(w.offsets), o); }, true, true, false},
    {"COO sum", [](auto& p, auto& w, auto o) { reduce(p, w, strew::by_sorted_index(w.sorted_ids), o); }, false, true,
     false},
    {"scatter sum", [](auto& p, auto& w, auto o) { reduce(p, w, strew::by_index(w.ids), o); }, false, false, false},
    {"scatter sum, plan", [](auto& p, auto& w, auto o) { reduce(p, w, w.plan, o); }, false, false, false},
    {"scatter sum, any_order", [](auto& p, auto& w, auto o) { reduce(p, w, strew::by_index(w.ids), o.any_order()); },
     false, false, true},
    {"scatter max", [](auto& p, auto& w, auto o) { reduce(p, w, strew::by_index(w.ids), o, strew::max{}); }, false,
     false, true},
};

struct counts {
  double sectors;  // Over those of the arguments
  double busiest_warp;
  double hottest_address;  // Over the items
  int64_t local_bytes;
  int64_t waits;
};

counts count(const kernel_path& path, const workload& w, const policy& where, strew::options options = {}) {
  reset_counters();
  path.run(where, w, options);
  const int64_t argument_bytes = w.items.bytes() + w.out.bytes() + (path.reads_offsets ? w.offsets : w.ids).bytes();
  const int64_t sectors = counter("global_load_sectors") + counter("global_store_sectors") +
                          counter("global_atomic_sectors") + counter("bytes_memset") / sector_bytes;
  return {static_cast<double>(sectors * sector_bytes) / static_cast<double>(argument_bytes),
          static_cast<double>(counter("busiest_warp_instructions")),
          static_cast<double>(counter("hottest_address_atomics")) / static_cast<double>(w.n), counter("local_bytes"),
          counter("host_synchronizations")};
}

bool meets_all_bars = true;

void print_cell(double value, int decimals, bool has_bar, double bar) {
  const bool is_over = has_bar && !(value >= 0 && value <= bar);
  meets_all_bars = meets_all_bars && !is_over;
  std::printf(" %.*f%s |", decimals, value, is_over ? " OVER" : "");
}

void print_row(const kernel_path& path, int64_t width) {
  const workload even{width, false};
  const workload skewed{width, true};
  const counts uniform = count(path, even, strew::cuda::par_nosync);
  const counts hub = count(path, skewed, strew::cuda::par_nosync);
  const counts waiting = count(path, even, strew::cuda::par, strew::options().include_self());

  std::printf("| %s | %d |", path.name, static_cast<int>(width));
  const double sector_bar = width < 32 ? 1.6 : 1.3;
  print_cell(uniform.sectors, 2, path.has_sector_bar, sector_bar);
  print_cell(hub.sectors, 2, path.has_sector_bar, sector_bar);
  print_cell(hub.busiest_warp / uniform.busiest_warp, 2, true, 2);
  print_cell(32 * std::max(uniform.hottest_address, hub.hottest_address), 3, path.has_atomic_bar, 1);
  print_cell(static_cast<double>(uniform.local_bytes + hub.local_bytes), 0, true, 0);
  print_cell(static_cast<double>(uniform.waits + hub.waits), 0, true, 0);
  print_cell(static_cast<double>(waiting.waits), 0, true, 1);
  std::printf("\n");
}

}  // namespace

int main() {
  if (counter == nullptr || reset_counters == nullptr) {
    std::fprintf(stderr, "error: this program runs only under the simulator; use bench/counters/run\n");
    return 2;
  }
  std::puts(
      "| call | width | sectors, uniform | sectors, hub | busiest warp | hottest address | local bytes | waits, "
      "`par_nosync` | waits, `par` |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|");
  for (const kernel_path& path : paths) {
    for (const int64_t width : {1, 4, 32, 128}) print_row(path, width);
  }
  return meets_all_bars ? 0 : 1;
}
