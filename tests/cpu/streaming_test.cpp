// Outputs large enough to be written past the caches, or in a build without such stores, to be prefetched; and items
// large enough to be read row by row.

#include <gtest/gtest.h>

#include <cstdint>

#include "cpu/backend.hpp"
#include "strew/cpu/base/tuning.hpp"
#include "support/assertions.hpp"
#include "support/generators.hpp"

namespace strew_test {
namespace {

constexpr std::int64_t streamed_floats = strew::detail::cpu::tuning::streaming_bytes / 4 + 1000;

testing::AssertionResult agrees(const char* name, const outline& sizes, group_kind kind, layout out_layout) {
  random_source random(name);
  const cpu_backend policy = cpu_backend::threads(3);
  phrasing how{kind};
  how.out_layout = out_layout;
  staged_call call(policy, find_operation(name), random_problem(random, find_operation(name), sizes, kind), how);
  return matches_reference(call, policy);
}

#if !defined(STREW_NO_SIMD) && !defined(STREW_NO_DISPATCH)  // Without streaming, these are like any other.
TEST(streaming, of_reductions) {
  EXPECT_TRUE(
      agrees("sum_float", rows(20'000, streamed_floats / 16, 16, skew::power_law), group_kind::offsets, layout::dense));
  EXPECT_TRUE(
      agrees("mean_float", rows(20'000, streamed_floats / 9, 9, skew::hub), group_kind::index, layout::misaligned));
  EXPECT_TRUE(agrees("argmax_float", rows(5000, streamed_floats / 70, 70, skew::hub), group_kind::sorted_index,
                     layout::padded));
}
#endif

// A hub is cut into pieces, which are not finished at once as the other groups are.
TEST(streaming, of_items_wider_than_the_registers) {
  constexpr std::int64_t values = strew::detail::cpu::tuning::uncached_item_bytes / 4 + 1000;
  EXPECT_TRUE(agrees("sum_float", rows(values / 300, 400, 300, skew::hub), group_kind::offsets, layout::dense));
  EXPECT_TRUE(agrees("max_float", rows(values / 43, 600, 43, skew::hub), group_kind::sorted_index, layout::padded));
  EXPECT_TRUE(
      agrees("mean_half", rows(values / 50, 9000, 100, skew::mostly_empty), group_kind::offsets, layout::dense));
  const outline batches{{2, values / 200, 200}, {1, values / 200, 1}, 1, 3000, skew::power_law};
  EXPECT_TRUE(agrees("sum_float", batches, group_kind::sorted_index, layout::dense));
}

TEST(streaming, of_gathers) {
  EXPECT_TRUE(agrees("gather_float", rows(streamed_floats / 16, 99, 16, skew::hub), group_kind::index, layout::dense));
  EXPECT_TRUE(
      agrees("gather_float", rows(streamed_floats / 9, 99, 9, skew::hub), group_kind::offsets, layout::misaligned));
  EXPECT_TRUE(agrees("gather_float", rows(streamed_floats + 3, 99, 1, skew::hub), group_kind::index, layout::dense));
}

}  // namespace
}  // namespace strew_test
