// Stated answers of logsumexp, variance, stddev and fused reducers.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "behaviour/numerics/support/example.hpp"
#include "support/fixture.hpp"

namespace strew_test::numerics {
namespace {

const double ln2 = std::log(2.0);

class statistics : public policy_test {
 protected:
  static testing::AssertionResult reduces(formula reducer, const example& given, const reals& result,
                                          double tolerance = 0) {
    return gives(where(), {pass::reduce, reducer}, given, {result, {}, {}, tolerance});
  }

  // Group 0 is a hub, and the last item has a group of its own.
  template <class Value>
  static example hub(std::int64_t size, Value value) {
    example given{{}, longs(to_size(size), 0), 2};
    for (std::int64_t i = 0; i <= size; ++i) given.source.push_back(value(i));
    given.index.push_back(1);
    return given;
  }

  static std::int64_t long_group() { return 40'000 / where().slowdown(); }
};

STREW_FOR_EACH_POLICY(statistics);

TEST_P(statistics, logsumexp_of_what_is_not_finite) {
  EXPECT_TRUE(reduces(fold::logsumexp, {{-inf, -inf, 0, 0}, {0, 0, 1, 1}, 3}, {-inf, ln2, -inf}));
  EXPECT_TRUE(reduces(fold::logsumexp, {{inf, 1, 1, inf, inf, inf, inf, -inf}, {0, 0, 1, 1, 2, 2, 3, 3}, 4},
                      {inf, inf, inf, inf}));
  EXPECT_TRUE(reduces(fold::logsumexp,
                      {{nan, 1, 1, nan, nan, inf, -inf, nan, nan, 5}, {0, 0, 1, 1, 2, 2, 3, 3, 4, 5}, 6},
                      {nan, nan, nan, nan, nan, 5}));
}

TEST_P(statistics, logsumexp_neither_overflows_nor_underflows) {
  EXPECT_TRUE(reduces(fold::logsumexp, {{1000, 1000, -1000, -1000}, {0, 0, 1, 1}, 2}, {1000 + ln2, ln2 - 1000}));
  EXPECT_TRUE(reduces(fold::logsumexp, {{-0x1p127, 0x1p127, -0x1p127}, {0, 0, 1}, 2}, {0x1p127, -0x1p127}));
}

TEST_P(statistics, logsumexp_of_long_groups) {
  const std::int64_t n = long_group();
  const auto size = static_cast<double>(n);
  EXPECT_TRUE(reduces(fold::logsumexp, hub(n, [](auto) { return 0; }), {std::log(size), 0}));
  EXPECT_TRUE(reduces(fold::logsumexp, hub(n, [&](auto i) { return i == n - 7 ? 3 : -inf; }), {3, -inf}));

  // Each item is a new maximum.
  const example rising = hub(n, [](auto i) { return static_cast<double>(i) / 1024; });
  EXPECT_TRUE(reduces(fold::logsumexp, rising,
                      {std::log(std::expm1(size / 1024) / std::expm1(1.0 / 1024)), size / 1024}, 1e-5));
}

// Several vectors of such groups, one of which has a NaN.
TEST_P(statistics, logsumexp_of_single_items_is_those) {
  example given{{}, {}, 60};
  reals expected(60, -inf);
  for (std::int64_t group = 0; group < 60; group += group % 5 == 2 ? 2 : 1) {
    const double item = group == 9 ? inf : group == 17 ? -inf : group == 30 ? nan : static_cast<double>(group - 20);
    given.source.push_back(expected[to_size(group)] = item);
    given.index.push_back(group);
  }
  EXPECT_TRUE(reduces(fold::logsumexp, given, expected));
}

TEST_P(statistics, variance_has_no_epsilon) {
  const example given{{7, 1, 3, 2, 4, 9}, {1, 2, 2, 3, 3, 3}, 4};
  EXPECT_TRUE(reduces(fold::variance, given, {0, 0, 2, 13}));
  EXPECT_TRUE(reduces({fold::variance, 0}, given, {0, 0, 1, 26.0 / 3}));
  EXPECT_TRUE(reduces({fold::variance, 2}, given, {0, 0, 0, 26}));
  EXPECT_TRUE(reduces(fold::stddev, given, {0, 0, std::sqrt(2.0), std::sqrt(13.0)}));
  EXPECT_TRUE(reduces(fold::stddev, {{0x1p-40, 0x2p-40, 0x3p-40}}, {0x1p-40}));
}

TEST_P(statistics, variance_of_a_constant_is_exactly_zero) {
  for (const double constant : {0.1F, 12345.678F, 1e30F}) {
    EXPECT_TRUE(reduces(fold::stddev, hub(3000, [&](auto) { return constant; }), {0, 0}));
  }
}

TEST_P(statistics, variance_of_what_is_not_finite) {
  EXPECT_TRUE(reduces(fold::variance, {{nan, 1, 1, nan, inf, inf, nan, 1, 3}, {0, 0, 1, 1, 2, 2, 3, 4, 4}, 5},
                      {nan, nan, nan, 0, 2}));
  EXPECT_TRUE(reduces(fold::variance, {{inf, 1, 1, inf, 1, 2, -inf}, {0, 0, 1, 1, 2, 2, 2}, 3}, {nan, nan, nan}));
}

TEST_P(statistics, variance_survives_a_large_offset) {
  EXPECT_TRUE(reduces(fold::stddev, {{10000.25, 10000.5, 10000.75}}, {0.25}));
  EXPECT_TRUE(reduces({fold::variance, 0}, {{2'000'000'001, 2'000'000'003}}, {1}));

  const std::int64_t n = long_group();
  const double correction = static_cast<double>(n) / static_cast<double>(n - 1);
  const example alternating = hub(n, [](auto i) { return i % 2 == 0 ? 1e6 - 1 : 1e6 + 1; });
  EXPECT_TRUE(reduces(fold::stddev, alternating, {std::sqrt(correction), 0}, 1e-4));
  const example stepping = hub(n, [&](auto i) { return i < n / 2 ? 1e6 - 1 : 1e6 + 1; });
  EXPECT_TRUE(reduces(fold::variance, stepping, {correction, 0}, 1e-4));
}

// A method that measures from the first item loses the others.
TEST_P(statistics, variance_survives_an_outlier) {
  const std::int64_t n = long_group();
  for (const std::int64_t at : {std::int64_t{0}, n - 1}) {
    const example given = hub(n, [&](auto i) { return i == at ? 1e6 + 1 : 1; });
    EXPECT_TRUE(reduces(fold::stddev, given, {1e6 / std::sqrt(n), 0}, 1e-4));
  }
}

TEST_P(statistics, spreads_are_right_wherever_they_are_representable) {
  for (const double scale : {0x1p-100, 0x1p63, 0x1p124, 0x1p-670, 0x1p670, 0x1p1020}) {
    const example given{{scale, 2 * scale, 4 * scale, 9 * scale}};
    EXPECT_TRUE(reduces(fold::stddev, given, {std::sqrt(38.0 / 3) * scale})) << scale;
  }
  for (const double scale : {1e-30, 1e19}) {
    const auto item = [&](double factor) { return double{static_cast<float>(factor * scale)}; };
    EXPECT_TRUE(reduces(fold::stddev, {{item(1), item(2), item(4), item(9)}}, {3.559026 * scale}, 1e-6));
  }
  const double largest = std::numeric_limits<float>::max();
  EXPECT_TRUE(reduces(fold::stddev, {{largest, -largest, 0}}, {largest}));
  EXPECT_TRUE(reduces({fold::stddev, 0}, {{3e38F, -3e38F}}, {3e38F}));
  EXPECT_TRUE(reduces(fold::stddev, example{{0x1p100, 0x3p100}}.including({0x2p100}), {0x1p100}));
  // The sum of the squares is out of range, and their mean is not.
  const example alternating = hub(1000, [](auto i) { return i % 2 == 0 ? 0x1p63 : -0x1p63; });
  EXPECT_TRUE(reduces(fold::variance, alternating, {0x1p126 * 1000 / 999, 0}, 1e-5));
}

TEST_P(statistics, products_leave_the_range_only_at_the_end) {
  for (const std::int64_t at : {0, 50, 99}) {
    EXPECT_TRUE(reduces(fold::prod, hub(100, [&](auto i) { return i == at ? 0 : 50; }), {0, 50}));
  }
  for (const double huge : {0x1p100, 0x1p1000}) {
    reals items{1 / huge, 3 / huge, huge, 5 * huge};
    do {
      EXPECT_TRUE(reduces(fold::prod, {items}, {15}));
    } while (std::next_permutation(items.begin(), items.end()));
    EXPECT_TRUE(reduces(fold::prod, hub(2000, [&](auto i) { return i < 1000 ? huge : 1 / huge; }), {1, 1 / huge}));
    EXPECT_TRUE(reduces(fold::prod, example{{huge, huge}}.including({1 / huge}), {huge}));
  }
  EXPECT_TRUE(reduces(fold::prod, {{0x1p-149, 0x1p127, 0x1p-100, 0x1p-49}, {0, 0, 1, 1}, 2}, {0x1p-22, 0x1p-149}));
  EXPECT_TRUE(reduces(fold::prod, {{0, inf, 0x1p-100, 0x1p-100, -inf}, {0, 0, 1, 1, 1}, 2}, {nan, -inf}));
  EXPECT_TRUE(reduces(fold::prod, hub(20, [](auto) { return -0x1p100; }), {inf, -0x1p100}));
}

TEST_P(statistics, weighted_means_do_not_depend_on_the_scale_of_the_weights) {
  for (const double weight : {0x1p-140, 0x1p-100, 0x1p100, 0x1p125}) {
    for (const double item : {0x1p-100, 1.0, 0x1p100}) {
      const example given = example{{7 * item, 14 * item}}.with(&example::weights, {3 * weight, 4 * weight});
      EXPECT_TRUE(reduces(fold::weighted_mean, given, {11 * item}));
      EXPECT_TRUE(reduces(fold::weighted_sqrt_n, given, {15.4 * item}));
    }
  }
}

TEST_P(statistics, half_types_accumulate_in_float) {
  EXPECT_TRUE(reduces(fold::variance, {{60000, 60032, 60064}}, {1024}));
  EXPECT_TRUE(
      reduces(fold::variance, hub(5000, [](auto i) { return static_cast<double>(i % 2); }), {1250.0 / 4999, 0}, 1e-4));
}

TEST_P(statistics, old_values) {
  const example given{{2, 6}, {0, 0}, 2};
  EXPECT_TRUE(reduces(fold::variance, given.including({10, 10}), {16, 0}));
  EXPECT_TRUE(reduces(fold::stddev, given.keeping({10, 10}), {std::sqrt(8.0), 10}));
  EXPECT_TRUE(reduces(fold::mean, given.including({10, 10}), {6, 10}));
  EXPECT_TRUE(reduces(fold::count, given.including({10, 10}), {12, 10}));
  EXPECT_TRUE(reduces(fold::logsumexp, example{{1, 1}, {0, 1}, 3}.including({1, -inf, 5}), {1 + ln2, 1, 5}));
}

TEST_P(statistics, fused_reducers_keep_their_own_edge_cases) {
  const example given{{-inf, 2, nan, 6, -3, -3}, {1, 2, 2, 2, 3, 3}, 4};
  EXPECT_TRUE(reduces(fold::max, given, {0, -inf, nan, -3}));
  EXPECT_TRUE(reduces(fold::argmin, given, {0, -inf, nan, -3}));
  EXPECT_TRUE(reduces(fold::prod, given, {1, -inf, nan, 9}));
  EXPECT_TRUE(reduces(fold::last, given, {0, -inf, 6, -3}));
  EXPECT_TRUE(reduces(fold::count, given, {0, 1, 3, 2}));
}

}  // namespace
}  // namespace strew_test::numerics
