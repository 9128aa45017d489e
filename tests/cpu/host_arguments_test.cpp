// Arguments that only host code can pass: containers, mdspans, standard iterators and lambdas.

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <deque>
#include <tuple>
#include <vector>

#include "strew/strew.hpp"
#include "support/assertions.hpp"
#include "support/fake_mdspan.hpp"

namespace strew_test {
namespace {

using ints = std::vector<int>;

TEST(host_arguments, containers_serve_as_views) {
  const ints items{1, 2, 4};
  const int offsets[] = {0, 2, 3};
  std::array<int, 2> sums{};
  strew::segment_csr(strew::par, items, offsets, sums);
  EXPECT_EQ(sums, (std::array{3, 4}));
}

TEST(host_arguments, mdspans_serve_as_themselves) {
  const int column_major[] = {1, 2, 4, 10, 20, 40};
  ints sums(4);
  strew::segment_csr(strew::par, fake_mdspan<const int>{column_major, {3, 2}, {1, 3}}, ints{0, 2, 3},
                     fake_mdspan<int>{sums.data(), {2, 2}, {2, 1}});
  EXPECT_EQ(sums, (ints{3, 30, 4, 40}));
}

TEST(host_arguments, iterators_need_not_be_contiguous) {
  constexpr int n = 100'000;
  std::deque<int> items(n, 2);
  items.back() = 5;
  std::deque<short> ids(n, 2);
  ids.back() = 0;
  ints sums(3, -1);
  const ints expected{2 * (n - 1), 0, 5};

  strew::scatter(strew::par, items.rbegin(), items.rend(), ids.rbegin(), sums.rbegin(), sums.rend());
  EXPECT_EQ(sums, expected);

  sums.assign(3, -1);
  strew::segment_coo(strew::par, items.rbegin(), items.rend(), ids.rbegin(), sums.rbegin(), sums.rend());
  EXPECT_EQ(sums, expected);
}

TEST(host_arguments, iterators_may_give_proxies) {
  const std::vector<bool> flags{true, false, true, true, false};
  const std::deque<unsigned> offsets{0, 2, 5};
  ints sums(2);
  strew::segment_csr(strew::seq, flags.begin(), flags.end(), offsets.begin(), offsets.end(), sums.begin());
  EXPECT_EQ(sums, (ints{1, 2}));
}

TEST(host_arguments, a_monoid_takes_a_lambda_with_captures) {
  int modulus = 7;
  const auto times = [modulus](int a, int b) { return a * b % modulus; };
  ints products(3);
  strew::segment_csr(strew::par, ints{3, 4, 5, 6}, ints{0, 3, 3, 4}, products, strew::monoid(times, 1));
  EXPECT_EQ(products, (ints{4, 1, 6}));
}

struct sum_and_count {
  static int identity() { return 0; }
  static int lift(int value, std::int64_t /*position*/) { return value; }
  static int combine(int a, int b) { return a + b; }
  static std::tuple<int, std::int64_t> finish(int sum, std::int64_t count) { return {sum, count}; }
};

TEST(host_arguments, finish_may_return_a_tuple_and_outputs_may_nest) {
  ints sums(2);
  ints counts(2);
  strew::segment_csr(strew::par, ints{1, 2, 4}, ints{0, 2, 3}, strew::outputs(strew::outputs(sums), counts),
                     sum_and_count{});
  EXPECT_EQ(sums, (ints{3, 4}));
  EXPECT_EQ(counts, (ints{2, 1}));
}

TEST(host_arguments, positions_need_a_type_that_holds_n) {
  ints largest(1);
  std::vector<std::int8_t> position(1);
  const auto argmax_of = [&](int n) {
    strew::segment_csr(strew::par, ints(to_size(n)), ints{n, n}, strew::outputs(largest, position), strew::argmax{});
  };
  argmax_of(127);
  EXPECT_EQ(position[0], 127);
  EXPECT_TRUE(throws_shape_error([&] { argmax_of(128); }, {"positions", "127", "128"}));
}

}  // namespace
}  // namespace strew_test
