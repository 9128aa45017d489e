// Times sums of floats with and without order_free(), in turns and on one thread. The counters are the least time of
// each in nanoseconds an element, and the ratios. `at_bound` is for values on both sides of 8, where a bin ends.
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

enum class sum_kind { offsets, sorted_ids, unsorted_ids, bags };
constexpr const char* kind_names[] = {"offsets", "sorted_ids", "unsorted_ids", "bags"};

struct sum_case {
  sum_kind kind;
  size_t width;
  size_t group_size;  // On average
};

std::vector<float> normal_values(float deviation) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal(0, deviation);
  std::vector<float> drawn(elements);
  for (float& value : drawn) value = normal(random);
  return drawn;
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
  const auto draw_ids = [&](size_t bound) {
    std::vector<std::int64_t> drawn(n);
    for (std::int64_t& id : drawn) id = static_cast<std::int64_t>(random() % bound);
    return drawn;
  };
  const std::vector<std::int64_t> lookups = draw_ids(n);
  const std::vector<std::int64_t> ids = draw_ids(m);
  std::vector<std::int64_t> offsets(m + 1);
  for (const std::int64_t id : ids) ++offsets[static_cast<size_t>(id) + 1];
  std::vector<std::int64_t> sorted_ids;
  for (size_t g = 0; g < m; ++g)
    sorted_ids.insert(sorted_ids.end(), static_cast<size_t>(offsets[g + 1]), static_cast<std::int64_t>(g));
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  static const std::vector<float> values = normal_values(1);
  static const std::vector<float> values_at_bound = normal_values(5);
  const auto sum_into = [&](std::vector<float>& sums, const std::vector<float>& terms, const auto& opts) {
    const auto items = strew::view(terms.data(), {n, wanted.width});
    const auto out = strew::view(sums, {m, wanted.width});
    switch (wanted.kind) {
      case sum_kind::offsets: return segment_csr(seq, items, offsets, out, opts);
      case sum_kind::sorted_ids: return segment_coo(seq, items, sorted_ids, out, opts);
      case sum_kind::unsorted_ids: return scatter(seq, items, ids, out, opts);
      case sum_kind::bags: return embedding_bag(seq, items, lookups, by_offsets(offsets), out, opts);
    }
  };
  std::vector<float> plain_sums(m * wanted.width);
  std::vector<float> free_sums(m * wanted.width);
  double plain = HUGE_VAL;
  double free = HUGE_VAL;
  double at_bound = HUGE_VAL;
  while (state.KeepRunning()) {
    keep_least_time(at_bound, [&] { sum_into(free_sums, values_at_bound, options().order_free()); });
    keep_least_time(plain, [&] { sum_into(plain_sums, values, options()); });
    keep_least_time(free, [&] { sum_into(free_sums, values, options().order_free()); });
  }
  const auto agree = [&](float a, float b) { return std::abs(a - b) <= 1e-4F * static_cast<float>(wanted.group_size); };
  if (!std::equal(plain_sums.begin(), plain_sums.end(), free_sums.begin(), agree))
    return state.SkipWithError("the results differ");
  const double to_nanoseconds = 1e9 / static_cast<double>(n * wanted.width);
  state.counters["plain"] = plain * to_nanoseconds;
  state.counters["order_free"] = free * to_nanoseconds;
  state.counters["ratio"] = free / plain;
  state.counters["at_bound"] = at_bound / plain;
}

void add_case(const sum_case& wanted) {
  const std::string name = std::string(kind_names[static_cast<size_t>(wanted.kind)]) +
                           "/width:" + std::to_string(wanted.width) + "/items:" + std::to_string(wanted.group_size);
  register_benchmark(name, [=](benchmark::State& state) { time_in_turns(state, wanted); })->Iterations(7);
}

}  // namespace
}  // namespace strew::bench

int main(int argc, char** argv) {
  using strew::bench::sum_kind;
  for (const sum_kind kind : {sum_kind::offsets, sum_kind::sorted_ids, sum_kind::unsorted_ids, sum_kind::bags}) {
    for (const std::size_t width : {1U, 4U, 16U, 64U}) {
      for (const std::size_t group_size : {10U, 1000U}) strew::bench::add_case({kind, width, group_size});
    }
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
