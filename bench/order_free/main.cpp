// Times sums of floats with and without order_free(), in turns and on one thread. The counters are the least time of
// each in nanoseconds an element, and their ratio.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <strew/strew.hpp>

#include "support/registration.hpp"

namespace strew::bench {
namespace {

using std::size_t;

constexpr size_t elements = size_t{1} << 25;

struct sum_case {
  bool is_sorted;
  size_t width;
  size_t group_size;  // On average
};

const std::vector<float>& normal_values() {
  static const std::vector<float> values = [] {
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    std::vector<float> drawn(elements);
    for (float& value : drawn) value = normal(random);
    return drawn;
  }();
  return values;
}

template <class Call>
void keep_least_time(double& seconds, const Call& call) {
  const std::clock_t start = std::clock();
  call();
  seconds = std::min(seconds, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

void time_in_turns(benchmark::State& state, const sum_case& wanted) {
  const size_t n = elements / std::max<size_t>(wanted.width, 4);
  const size_t m = n / wanted.group_size;
  std::mt19937 random(2);
  std::vector<std::int64_t> ids(n);
  std::vector<std::int64_t> offsets(m + 1);
  for (std::int64_t& id : ids) {
    id = static_cast<std::int64_t>(random() % m);
    ++offsets[static_cast<size_t>(id) + 1];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  const auto items = strew::view(normal_values().data(), {n, wanted.width});
  const auto sum_into = [&](std::vector<float>& sums, const auto& opts) {
    const auto out = strew::view(sums, {m, wanted.width});
    wanted.is_sorted ? segment_csr(seq, items, offsets, out, opts) : scatter(seq, items, ids, out, opts);
  };
  std::vector<float> plain_sums(m * wanted.width);
  std::vector<float> free_sums(m * wanted.width);
  double plain = HUGE_VAL;
  double free = HUGE_VAL;
  while (state.KeepRunning()) {
    keep_least_time(plain, [&] { sum_into(plain_sums, options()); });
    keep_least_time(free, [&] { sum_into(free_sums, options().order_free()); });
  }
  const auto agree = [&](float a, float b) { return std::abs(a - b) <= 1e-4F * static_cast<float>(wanted.group_size); };
  if (!std::equal(plain_sums.begin(), plain_sums.end(), free_sums.begin(), agree))
    return state.SkipWithError("the results differ");
  const double to_nanoseconds = 1e9 / static_cast<double>(n * wanted.width);
  state.counters["plain"] = plain * to_nanoseconds;
  state.counters["order_free"] = free * to_nanoseconds;
  state.counters["ratio"] = free / plain;
}

void add_case(const sum_case& wanted) {
  const std::string name = std::string(wanted.is_sorted ? "offsets" : "index") +
                           "/width:" + std::to_string(wanted.width) + "/items:" + std::to_string(wanted.group_size);
  register_benchmark(name, [=](benchmark::State& state) { time_in_turns(state, wanted); })->Iterations(7);
}

}  // namespace
}  // namespace strew::bench

int main(int argc, char** argv) {
  for (const bool is_sorted : {true, false}) {
    for (const std::size_t width : {1U, 4U, 16U, 64U}) {
      for (const std::size_t group_size : {10U, 1000U}) strew::bench::add_case({is_sorted, width, group_size});
    }
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
