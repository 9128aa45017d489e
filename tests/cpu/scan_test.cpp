// A scan's bits do not depend on how threads share its work.

#include <cstdint>
#include <vector>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

// One thread takes the long group alone, and several take it as a hub, or split its columns.
TEST(scans_on_the_cpu, have_the_same_bits_on_any_number_of_threads) {
  random_source random("scan bits");
  for (const shape& extents : {shape{300'000, 1}, shape{20'000, 11}, shape{1500, 203}}) {
    const std::int64_t n = extents[0];
    floats values(to_size(n * extents[1]));
    for (float& value : values) value = static_cast<float>(random.fraction() - 0.4);
    const longs offsets{0, 3, n / 9, n - 5, n};
    const auto sums_on = [&](const cpu_backend& where) {
      const buffer<float> items(where, values);
      const buffer<std::int64_t> bounds(where, offsets);
      strew::inclusive_scan(any_policy(where), items.view(extents), strew::by_offsets(bounds.view()),
                            items.view(extents));
      return items.read();
    };
    const floats expected = sums_on(cpu_backend::seq());
    for (const int threads : {2, 5, 64})
      EXPECT_TRUE(sums_on(cpu_backend::custom(threads, run_shuffled)) == expected) << n << " on " << threads;
  }
}

}  // namespace
}  // namespace strew_test
