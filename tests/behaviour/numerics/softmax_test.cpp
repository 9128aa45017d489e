// Stated answers of softmax and log_softmax.

#include <cmath>
#include <cstdint>
#include <limits>

#include "behaviour/numerics/support/example.hpp"
#include "support/fixture.hpp"

namespace strew_test::numerics {
namespace {

class softmaxes : public policy_test {
 protected:
  // And log_softmax gives the logarithms.
  static testing::AssertionResult shares(const example& given, reals expected) {
    testing::AssertionResult outcome = gives(where(), {pass::softmax}, given, {expected});
    for (double& share : expected) share = std::log(share);
    return outcome ? gives(where(), {pass::log_softmax}, given, {expected}) : outcome;
  }
};

STREW_FOR_EACH_POLICY(softmaxes);

TEST_P(softmaxes, lose_nothing_to_large_items) {
  EXPECT_TRUE(shares({{1000, 1000, -inf, -1000}, {0, 0, 0, 1}, 2}, {0.5, 0.5, 0, 1}));
  EXPECT_TRUE(shares({{0x1p100, 0x1p100, -0x1p100, -0x1p100}, {0, 0, 1, 1}, 2}, {0.5, 0.5, 0.5, 0.5}));
  EXPECT_TRUE(gives(where(), {pass::log_softmax}, {{-3000, 0}}, {{-3000, 0}}));
}

TEST_P(softmaxes, of_a_group_that_is_all_masked) {
  EXPECT_TRUE(shares({{-inf, -inf, -inf, 3, -inf}, {0, 0, 1, 1, 3}, 4}, {0, 0, 0, 1, 0}));
}

TEST_P(softmaxes, take_a_finite_mask_as_a_number) {
  for (const double mask : {-1e9F, std::numeric_limits<float>::lowest()}) {
    EXPECT_TRUE(gives(where(), {pass::softmax}, {{mask, mask, mask, 3}, {0, 0, 1, 1}, 2}, {{0.5, 0.5, 0, 1}}));
  }
}

TEST_P(softmaxes, keep_infinity_and_nan_to_their_group) {
  EXPECT_TRUE(shares({{inf, 1, 2, 2, 1, nan, inf, -inf, nan, -inf, inf}, {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5}, 6},
                     {nan, nan, 0.5, 0.5, nan, nan, nan, nan, nan, nan, nan}));
}

TEST_P(softmaxes, of_items_in_no_group) {
  EXPECT_TRUE(shares({{nan, 5, 5, inf}, {-1, 0, 0, 1}, 1}, {0, 0.5, 0.5, 0}));
  EXPECT_TRUE(shares({{1, 2}, {-1, -1}, 0}, {0, 0}));
}

TEST_P(softmaxes, of_padding) {
  const example given = example{{nan, 4}, {0, 0, 0, 1}, 2}.with(&example::ids, {1, 0, 1, 0}).with(&example::padding, 0);
  EXPECT_TRUE(gives(where(), {pass::log_softmax}, given, {{-std::log(2.0), -inf, -std::log(2.0), -inf}}));
}

TEST_P(softmaxes, of_more_items_than_a_half_can_count) { EXPECT_TRUE(shares({reals(8192, 3)}, reals(8192, 0x1p-13))); }

}  // namespace
}  // namespace strew_test::numerics
