#include "support/generate.hpp"

#include <algorithm>
#include <functional>

#include "helpers.hpp"

namespace strew::bench {
namespace {

TEST(power_law, is_seeded_and_follows_its_exponent) {
  const grouping groups = power_law(25'000, 4, 1);  // shares of 12, 6, 4 and 3 in 25
  EXPECT_EQ(groups.ids, power_law(25'000, 4, 1).ids);
  ids sizes = group_sizes(groups);
  std::sort(sizes.begin(), sizes.end(), std::greater{});
  const double expected[] = {12'000, 6'000, 4'000, 3'000};
  for (std::size_t k = 0; k < 4; ++k) EXPECT_NEAR(static_cast<double>(sizes.at(k)), expected[k], 300);
}

TEST(uniform, gives_the_hub_its_share) {
  const ids sizes = group_sizes(uniform(20'000, 4, 0.6));
  const double expected[] = {2'000, 2'000, 14'000, 2'000};
  for (std::size_t k = 0; k < 4; ++k) EXPECT_NEAR(static_cast<double>(sizes.at(k)), expected[k], 300);
}

TEST(statistics, take_no_memory_for_empty_groups) {
  const group_statistics found = statistics_of({{5, 900'000'000'000, 5}, 1'000'000'000'000});
  EXPECT_EQ(found.largest, 2);
  EXPECT_EQ(found.empty, 1'000'000'000'000 - 2);
}

}  // namespace
}  // namespace strew::bench
