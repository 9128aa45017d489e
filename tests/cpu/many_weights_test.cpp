// The gradient of a source adds up its sets of weights, of which there may be any number.

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "cpu/long_group.hpp"
#include "strew/strew.hpp"

namespace strew_test {
namespace {

TEST(long_gradients, over_many_sets_of_weights) {
  constexpr std::int64_t t = 10'000;
  const std::vector<int> index{0};
  for (const std::int64_t width : {1, 9}) {
    const std::vector<float> src(to_size(width)), grad_out(to_size(t * width), 1);
    std::vector<float> weights(t, vanishing_terms.later), grad_src(to_size(width));
    weights[0] = vanishing_terms.first;
    strew::weighted_scatter_backward(strew::par, strew::view(src, {1, width}), strew::view(weights, {t, 1}), index,
                                     strew::none, strew::view(grad_out, {t, 1, width}),
                                     strew::view(grad_src, {1, width}), strew::none);
    EXPECT_NEAR(grad_src.back(), 1 + double{vanishing_terms.later} * (t - 1), sum_tolerance);
  }
}

}  // namespace
}  // namespace strew_test
