// What the fuzzer has found, spelled out, since its inputs lose their meaning when the generators change.

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "strew/strew.hpp"
#include "support/assertions.hpp"

namespace strew_test::stress {
namespace {

// Only UBSan sees the overflow.
TEST(findings, an_empty_array_may_have_any_strides) {
  for (const std::int64_t stride : {INT64_MIN, INT64_MAX}) {
    const strew::view<const float> items(static_cast<const float*>(nullptr), {3, 0}, {stride, stride});
    const strew::view<const std::int64_t> index(static_cast<const std::int64_t*>(nullptr), {3, 0}, {stride, stride});
    std::vector<float> out(6, 42);
    strew::reduce(strew::seq, items, strew::by_sorted_index(index), strew::view(out, {3, 2}));
    EXPECT_EQ(out, std::vector<float>(6));
    EXPECT_EQ(index.stride(0), stride);
  }
}

// The gradient of a mean takes such a count too.
TEST(findings, a_count_reads_no_weight_where_there_are_no_heads) {
  const std::vector<float> nothing;
  const std::vector<float> one_each(3);
  const std::vector<int> index{1, 0, 1};
  std::vector<std::int64_t> counts(2);
  const auto count = [&](const strew::view<const float>& weights, const shape& out) {
    strew::reduce(strew::seq, strew::weighted(strew::view(nothing, {3, 0, 5}), weights), strew::by_index(index),
                  strew::view(counts.data(), out), strew::count{});
  };
  count(strew::view(nothing, {3, 0}), {2, 0, 1});
  EXPECT_TRUE(throws_shape_error([&] { count(strew::view(nothing, {3, 0}), {2, 1, 1}); }, {"[2, 1, 1]"}));
  count(one_each, {2, 1, 1});
  EXPECT_EQ(counts, (std::vector<std::int64_t>{1, 2}));
}

}  // namespace
}  // namespace strew_test::stress
