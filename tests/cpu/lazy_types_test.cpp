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

TEST(ids, of_a_matrix_with_gaps_give_the_gradient_of_their_rows) {
  const std::vector<float> table(4);
  const std::vector<std::int64_t> ids{3, -1, 0, -1, -1, 1, -1, 3, -1, -1};
  const std::vector<int> offsets{0, 3, 4};
  const std::vector<float> grad_out{1, 10};
  std::vector<float> grad_table(4, -1);
  strew::embedding_bag_backward(strew::seq, table, strew::view(ids.data(), {2, 2}, {5, 2}), strew::by_offsets(offsets),
                                strew::none, grad_out, grad_table);
  EXPECT_EQ(grad_table, (std::vector<float>{1, 1, 0, 11}));
}

TEST(weights, that_only_an_empty_axis_shares_have_a_gradient_of_zero) {
  constexpr std::int64_t n = 600;
  const float nothing = 0;
  const std::int64_t no_id = 0;
  const std::vector<float> weights(n, 1);
  std::vector<float> grad_weights(n, 7);
  strew::weighted_scatter_backward(strew::seq, strew::view(&nothing, {0, n}), weights,
                                   strew::by_index(strew::view(&no_id, {0, n}, {0, 0})), strew::none,
                                   strew::view(&nothing, {0, 1}), strew::none, grad_weights, strew::options().dim(1));
  EXPECT_EQ(grad_weights, std::vector<float>(n, 0));
}

// The function stands for one whose last bit depends on the kernel: each call gives a little less than the one before.
TEST(split_ties, loses_no_winner_whose_value_is_computed_twice) {
  const std::vector<float> items{1, 5, 7, 2};
  const std::vector<float> grad_out{1, 10};
  std::vector<float> grad_items(4);
  float error = 0;
  const auto drifting = strew::transformed([&error](float x) { return x - (error += 1e-4F); }, items);
  strew::reduce_backward(strew::seq, drifting, strew::by_size(2), strew::none, grad_out, grad_items, strew::max{},
                         strew::options().split_ties());
  EXPECT_EQ(grad_items, (std::vector<float>{0, 1, 10, 0}));

  using strew::detail::rounds_alike;
  const auto x = strew::view(items);
  static_assert(rounds_alike<decltype(strew::detail::as_items(strew::relu(x + x) * x, ""))>);
  static_assert(!rounds_alike<decltype(strew::detail::as_items(x * x + x, ""))>);
}

}  // namespace
}  // namespace strew_test
