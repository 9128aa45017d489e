// What only the CPU's ordering has: a bound on unlucky pivots, hubs and tiles.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/direct_test.hpp"

namespace strew_test {
namespace {

TEST(ordering_on_the_cpu, ends_with_a_heap_sort_when_its_partitions_run_out) {
  using entry = strew::detail::cpu::order_entry<std::uint32_t>;
  constexpr std::uint32_t count = 301;
  for (const int tries : {0, 1, 2}) {
    std::vector<entry> entries;
    for (std::uint32_t i = 0; i < count; ++i) entries.emplace_back(i * 100 % count, i);
    strew::detail::cpu::arrange_within(entries.data(), count, {0, count}, tries);
    for (std::uint32_t i = 0; i < count; ++i) ASSERT_EQ(entries[i].key(), i);
  }
}

TEST(ordering_on_the_cpu, shares_a_hub_of_which_most_is_wanted) {
  constexpr int n = 70'001;
  constexpr int k = 30'000;
  floats items;
  for (int i = 0; i < n; ++i) items.push_back(static_cast<float>(i * 1000 % n));
  floats largest(k);
  longs positions(k);
  strew::top_k(strew::par.threads(3), items, strew::by_size(n),
               strew::outputs(strew::view(largest, {1, k}), strew::view(positions, {1, k})));
  for (std::size_t rank = 0; rank < k; ++rank) {
    ASSERT_EQ(largest[rank], static_cast<float>(n - 1 - rank));
    ASSERT_EQ(items[to_size(positions[rank])], largest[rank]);
  }
}

TEST(ordering_on_the_cpu, is_not_misled_by_the_samples_of_a_hub) {
  namespace cpu = strew::detail::cpu;
  constexpr int n = 70'001;
  constexpr std::int64_t samples = cpu::tuning::bracket_samples;
  for (const float outlier : {-1.0F, 1e6F}) {
    floats items;
    for (int i = 0; i < n; ++i) items.push_back(static_cast<float>(i * 1000 % n));
    for (std::int64_t k = 0; k < samples; ++k) items[to_size(cpu::sampled_index(n, samples, k))] = outlier;
    floats median(1);
    strew::median(strew::par.threads(3), items, strew::by_size(n), median);
    std::nth_element(items.begin(), items.begin() + n / 2, items.end());
    EXPECT_EQ(median[0], items[n / 2]);
  }
}

TEST(ordering_on_the_cpu, copies_only_some_of_wide_rows) {
  constexpr int n = 4000;
  constexpr int width = 128;
  const floats items(std::size_t{n} * width, 3);
  floats medians(width);
  scratch_meter meter;
  strew::median(strew::seq.with(metered_allocator<char>(meter)), strew::view(items, {n, width}), strew::by_size(n),
                strew::view(medians, {1, width}));
  EXPECT_EQ(medians, floats(width, 3));
  EXPECT_LT(meter.peak, sizeof(float) * items.size() / 4);
}

}  // namespace
}  // namespace strew_test
