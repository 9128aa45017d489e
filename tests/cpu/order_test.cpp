// What only the CPU's ordering has: a bound on unlucky pivots, and tiles.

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
