// The fixed cost of a call, with the making of its views, and that of one more batch.
#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <strew/strew.hpp>
#include <vector>

namespace {

/// Each batch has the same `n` items in `m` groups.
struct arrays {
  arrays(std::int64_t batch_count, std::int64_t item_count, std::int64_t group_count, std::int64_t width)
      : batches(batch_count), n(item_count), m(group_count), d(width) {
    for (std::int64_t i = 0; i < n; ++i) ids.push_back(i * m / n);
    for (std::int64_t g = 0; g <= m; ++g) offsets.push_back(g * n / m);
  }

  auto items() { return strew::view(per_item.data(), {batches * n, d}); }
  auto groups() { return strew::view(per_group.data(), {batches * m, d}); }
  auto item_batches() { return strew::view(per_item.data(), {batches, n, d}); }
  auto group_batches() { return strew::view(per_group.data(), {batches, m, d}); }

  std::int64_t batches, n, m, d;
  std::vector<float> per_item = std::vector<float>(static_cast<std::size_t>(batches * n * d));
  std::vector<float> per_group = std::vector<float>(static_cast<std::size_t>(batches * m * d));
  std::vector<std::int64_t> ids, offsets;
};

using call = void (*)(arrays&);
using strew::par;

void one_item(benchmark::State& state, call run) {
  arrays a(1, 1, 1, 64);
  while (state.KeepRunning()) run(a);
}

void batches(benchmark::State& state, call run) {
  arrays a(100, 20, 4, 16);
  while (state.KeepRunningBatch(a.batches)) run(a);
}

strew::options along_1() { return strew::options().dim(1); }

BENCHMARK_CAPTURE(one_item, bag,
                  [](arrays& a) { embedding_bag(par, a.items(), a.ids, strew::by_offsets(a.offsets), a.groups()); });
BENCHMARK_CAPTURE(one_item, csr, [](arrays& a) { segment_csr(par, a.items(), a.offsets, a.groups()); });
BENCHMARK_CAPTURE(one_item, scatter, [](arrays& a) { scatter(par, a.items(), a.ids, a.groups()); });
BENCHMARK_CAPTURE(one_item, gather, [](arrays& a) { gather(par, a.groups(), strew::by_index(a.ids), a.items()); });
BENCHMARK_CAPTURE(one_item, dot,
                  [](arrays& a) { dot(par, a.items(), a.items(), strew::view(a.per_group.data(), {a.n})); });

BENCHMARK_CAPTURE(batches, csr,
                  [](arrays& a) { segment_csr(par, a.item_batches(), a.offsets, a.group_batches(), along_1()); });
BENCHMARK_CAPTURE(batches, scatter,
                  [](arrays& a) { scatter(par, a.item_batches(), a.ids, a.group_batches(), along_1()); });
BENCHMARK_CAPTURE(batches, gather, [](arrays& a) {
  gather(par, a.group_batches(), strew::by_index(a.ids), a.item_batches(), along_1());
});

}  // namespace
