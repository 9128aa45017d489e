// Each type of policy, passed to a verb of each kind. The behaviour suite reaches them all through any_policy.

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "cpu/backend.hpp"
#include "strew/strew.hpp"

namespace strew_test {
namespace {

template <class Policy>
void expect_each_kind_of_verb(const Policy& policy) {
  const std::vector<float> items{1, 2, 4, 8};
  const std::vector<int> ids{0, 0, 2, 2};
  EXPECT_EQ(strew::group_count(policy, ids), 3);

  std::vector<int> offsets(4);
  strew::offsets_from_sorted_index(policy, ids, offsets);
  EXPECT_EQ(offsets, (std::vector<int>{0, 2, 2, 4}));

  std::vector<float> sums(3);
  strew::reduce(policy, items, strew::make_plan(policy, strew::by_index(ids)), sums);
  strew::index_add(policy, items, ids, sums);
  EXPECT_EQ(sums, (std::vector<float>{6, 0, 24}));

  std::vector<float> rows(4);
  strew::gather_csr(policy, sums, offsets, rows);
  EXPECT_EQ(rows, (std::vector<float>{6, 6, 24, 24}));

  // Only this call has more scratch than the stack takes.
  std::vector<int> many_ids(10'000);
  many_ids.front() = 1;
  EXPECT_EQ(strew::make_plan(policy, strew::by_index(many_ids)).group_count(), 2);
}

TEST(policy_spellings, seq) { expect_each_kind_of_verb(strew::seq); }

TEST(policy_spellings, par) { expect_each_kind_of_verb(strew::par); }

TEST(policy_spellings, par_with_an_executor_and_an_allocator) {
  scratch_meter meter;
  expect_each_kind_of_verb(strew::par.on(executor_function(run_backwards)).with(metered_allocator<char>(meter)));
  EXPECT_GT(meter.requests, 0);
  EXPECT_EQ(meter.in_use, 0U);
}

}  // namespace
}  // namespace strew_test
