// Sums of tens of millions of floats, where one chain of additions would stall or drift.

#include <cstdint>
#include <vector>

#include "cpu/long_group.hpp"
#include "support/fixture.hpp"

namespace strew_test {
namespace {

class large_sums : public policy_test {
 protected:
  static float first_result(const char* name, const raw_view& items, const raw_view& ids, std::int64_t m) {
    std::vector<float> out(to_size(m));
    find_operation(name).run(where(), {items, {group_kind::index, ids}, {dense(out.data(), {m})}, {}});
    return out[0];
  }

  static float in_one_group(const char* name, float term, std::int64_t n, std::int64_t m) {
    std::int64_t zero = 0;
    return first_result(name, {&term, {n}, {0}}, {&zero, {n}, {0}}, m);
  }
};

STREW_FOR_EACH_POLICY(large_sums);

TEST_P(large_sums, of_equal_terms_do_not_depend_on_the_other_groups) {
  constexpr std::int64_t n = 1 << 25;
  EXPECT_EQ(in_one_group("sum_float", 1, n, 8'388'609), 33'554'432);
  EXPECT_EQ(in_one_group("mean_float", 1, n, 8'388'609), 1);
  EXPECT_NEAR(in_one_group("mean_float", 0.1F, 4'000'000, 4'000'000), 0.1, 0.1 * sum_tolerance);
  EXPECT_NEAR(in_one_group("mean_float", 0.1F, n, n / 8), 0.1, 0.1 * sum_tolerance);
  EXPECT_NEAR(in_one_group("mean_float", 0.1F, n, 1), 0.1, 0.1 * sum_tolerance);
}

TEST_P(large_sums, of_ratings_in_a_hub) {
  constexpr std::int64_t n = 80'000'000;
  std::vector<float> ratings(n);
  std::vector<std::int64_t> ids(n);
  float* const rating = ratings.data();
  std::int64_t* const id = ids.data();
  for (std::int64_t i = 0; i < n; ++i) {
    rating[i] = static_cast<float>(1 + i / 10 % 5);
    id[i] = i % 10 == 9 ? 1 + i / 4 : 0;
  }
  EXPECT_NEAR(first_result("mean_float", dense(rating, {n}), dense(id, {n}), n / 3), 3, 3 * sum_tolerance);
}

TEST_P(large_sums, of_a_row_in_dot) {
  constexpr std::int64_t width = 100'000'000;
  std::vector<float> row(width, 0.1F);
  std::int64_t id = 0;
  float out = 0;
  raw_call call{{}, {}, {dense(&out, {1})}, {}};
  call.lazy.assign(2, {dense(&id, {1}), {{dense(row.data(), {1, width})}}});
  find_operation("dot_float").run(where(), call);
  EXPECT_NEAR(out, 1e6, 1e6 * sum_tolerance);
}

}  // namespace
}  // namespace strew_test
