// Partial results when scratch runs out, and beside the algorithms of the same names.

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <new>
#include <numeric>
#include <vector>

#include "cpu/policies.hpp"

namespace strew_test {
namespace {

TEST(partial_results_on_the_cpu, lose_nothing_without_memory) {
  const std::vector<float> low{1, 2};
  const std::vector<float> high{5, 6};
  const std::vector<int> ids{0, 1};
  auto so_far = strew::make_partial<float>(strew::seq, {2}, strew::max{});
  auto other = strew::make_partial<float>(strew::seq, {2}, strew::max{}, 2);
  strew::accumulate(strew::seq, low, strew::by_index(ids), so_far);
  strew::accumulate(strew::seq, high, strew::by_index(ids), other);

  scratch_meter meter;
  const auto next_fails = [&] {
    meter.failing_request = meter.requests;
    return strew::par.with(metered_allocator<char>(meter));
  };
  EXPECT_THROW(strew::accumulate(next_fails(), high, strew::by_index(ids), so_far), std::bad_alloc);
  EXPECT_THROW(strew::merge(next_fails(), so_far, other), std::bad_alloc);
  EXPECT_THROW(strew::reset(next_fails(), so_far), std::bad_alloc);

  std::vector<float> out(2);
  strew::finish(strew::seq, so_far, out);
  EXPECT_EQ(out, low);
  EXPECT_EQ(so_far.next_position(), 2);
}

TEST(partial_results_on_the_cpu, do_not_clash_with_std_accumulate_and_std_merge) {
  using std::accumulate, std::merge, strew::accumulate, strew::merge;
  const std::vector<float> items{1, 2};
  const std::vector<int> ids{0, 0};
  auto so_far = strew::make_partial<float>(strew::seq, {1}, strew::max{});
  accumulate(strew::seq, items, strew::by_index(ids), so_far);
  merge(strew::seq, so_far, strew::make_partial<float>(strew::seq, {1}, strew::max{}));
  EXPECT_EQ(so_far.next_position(), 2);
  EXPECT_EQ(accumulate(items.begin(), items.end(), 4.0F, std::multiplies{}), 8);
}

}  // namespace
}  // namespace strew_test
