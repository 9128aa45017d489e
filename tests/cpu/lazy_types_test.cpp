// What the types and shapes of lazy items mean, which no back end decides.

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "strew/strew.hpp"

namespace strew_test {
namespace {

TEST(weights, shaped_like_the_ids_keep_their_meaning_under_other_items) {
  const std::vector<float> table{10, 20, 30, 40};
  const std::vector<int> ids{0, 1};
  const std::vector<float> weights{1, 10};
  const auto rows = strew::gathered(strew::view(table, {2, 2}), strew::view(ids, {1, 2}));
  const auto once = strew::weighted(strew::transformed(std::negate{}, rows), strew::view(weights, {1, 2}));
  std::vector<float> out(2);
  strew::reduce(strew::seq, strew::weighted(once, strew::view(weights, {1, 2})), strew::by_size(2),
                strew::view(out, {1, 2}));
  EXPECT_EQ(out, (std::vector<float>{-3010, -4020}));
}

TEST(weights, multiply_integers_in_64_bits_with_their_sign) {
  const std::vector<std::uint32_t> items{100'000};
  const std::vector<std::int32_t> weights{-100'000};
  std::vector<double> out(1);
  strew::reduce(strew::seq, strew::weighted(items, weights), strew::by_size(1), out);
  EXPECT_EQ(out[0], -1e10);
}

}  // namespace
}  // namespace strew_test
