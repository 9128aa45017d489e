// Stated answers of the backward passes. Upstream gradients are 1 unless a test says otherwise.

#include <cmath>
#include <cstdint>
#include <limits>

#include "behaviour/numerics/support/example.hpp"
#include "support/fixture.hpp"

namespace strew_test::numerics {
namespace {

class gradients : public policy_test {
 protected:
  static testing::AssertionResult are(formula reducer, const example& given, const stated_answer& expected) {
    return gives(where(), {pass::reduce_backward, reducer}, given, expected);
  }
};

STREW_FOR_EACH_POLICY(gradients);

TEST_P(gradients, of_items_in_no_group_are_zero) {
  EXPECT_TRUE(are(fold::mean, {{9, 1, 3, 8, 9}, {-1, 0, 0, 2, 3}, 3}, {{0, 0.5, 0.5, 1, 0}}));
  EXPECT_TRUE(are(fold::mean, {{2, 50, 4, 60}, {0, -1, 0, -100}, 2}, {{0.5, 0, 0.5, 0}}));
  for (const fold reducer : {fold::sum, fold::max, fold::argmax, fold::prod, fold::logsumexp}) {
    EXPECT_TRUE(are(reducer, {{nan, 4, inf}, {-1, 1, 2}, 2, {nan, 3}}, {{0, 3, 0}}));
    EXPECT_TRUE(are(reducer, {{4, 5}, {-1, -1}, 0}, {{0, 0}}));
  }
}

TEST_P(gradients, go_to_the_first_of_tied_items) {
  EXPECT_TRUE(are(fold::max, {{3, 3, 1}}, {{1, 0, 0}}));
  EXPECT_TRUE(are(fold::argmax, {{3, 3, 1}}, {{1, 0, 0}}));
  EXPECT_TRUE(are(fold::min, {{3, 1, 1}}, {{0, 1, 0}}));
  EXPECT_TRUE(are(fold::max, {{-0.0, 0.0}}, {{1, 0}}));
  EXPECT_TRUE(are(fold::max, {{-inf, -inf}}, {{1, 0}}));
  EXPECT_TRUE(are(fold::max, {{2, nan, 6, nan}}, {{0, 1, 0, 0}}));
}

TEST_P(gradients, are_split_between_ties_whatever_their_sign) {
  const example given = example{{3, 3, 1}}.with(&example::split_ties, true);
  EXPECT_TRUE(are(fold::max, given, {{0.5, 0.5, 0}}));
  EXPECT_TRUE(are(fold::max, given.with(&example::upstream, {-4}), {{-2, -2, 0}}));
  EXPECT_TRUE(are(fold::max, given.with(&example::source, {-inf, -inf, -inf}), {{1.0 / 3, 1.0 / 3, 1.0 / 3}}));
  EXPECT_TRUE(are(fold::max, given.including({3}).with(&example::upstream, {6}), {{2, 2, 0}, {2}}));
}

TEST_P(gradients, that_are_infinite_reach_only_the_winner) {
  for (const fold reducer : {fold::max, fold::argmax}) {
    EXPECT_TRUE(are(reducer, example{{1, 3, 2}}.with(&example::upstream, {inf}), {{0, inf, 0}}));
  }
}

TEST_P(gradients, of_products_with_zeros) {
  EXPECT_TRUE(are(fold::prod, {{2, 0, 3}}, {{0, 6, 0}}));
  EXPECT_TRUE(are(fold::prod, {{2, 0, 0}}, {{0, 0, 0}}));
  EXPECT_TRUE(are(fold::prod, {{5, 0, -2, 3, 4}, {0, 0, 0, 1, 1}, 2}, {{0, -10, 0, 4, 3}}));
  EXPECT_TRUE(are(fold::prod, example{{2, 3}}.including({0}), {{0, 0}, {6}}));
}

TEST_P(gradients, of_products_are_right_wherever_they_are_representable) {
  EXPECT_TRUE(are(fold::prod, {{1e-30F, 1e-20F}}, {{1e-20F, 1e-30F}}));
  EXPECT_TRUE(are(fold::prod, {{1e20F, 1e20F}}, {{1e20F, 1e20F}}));
  EXPECT_TRUE(are(fold::prod, {{1e200, 1e300}}, {{1e300, 1e200}}));
  EXPECT_TRUE(are(fold::prod, {{0x1p100, 0x1p100, 0, 0x1p-100}}, {{0, 0, 0x1p100, 0}}));
  EXPECT_TRUE(are(fold::prod, example{{0x1p100, 0x1p100, 0x1p100}}.with(&example::upstream, {0x1p-100}),
                  {{0x1p100, 0x1p100, 0x1p100}}));
  EXPECT_TRUE(are(fold::prod, example{{1e300}}.including({1e200}), {{1e200}, {1e300}}));
}

TEST_P(gradients, of_products_with_infinities_and_nan) {
  EXPECT_TRUE(are(fold::prod, {{inf, 2}}, {{2, inf}}));
  EXPECT_TRUE(are(fold::prod, {{-inf, -2, inf}}, {{-inf, -inf, inf}}));
  EXPECT_TRUE(are(fold::prod, {{inf, 0, 3}}, {{0, inf, nan}}));
  EXPECT_TRUE(are(fold::prod, {{2, nan, 3}}, {{nan, 6, nan}}));
  EXPECT_TRUE(are(fold::prod, {{nan, 0, nan, nan}, {0, 0, 1, 1}, 2}, {{0, nan, nan, nan}}));
}

TEST_P(gradients, of_logsumexp_do_not_depend_on_the_rounded_result) {
  for (const double item : {-1e9F, 300.0F, 0x1p100F, std::numeric_limits<float>::lowest()}) {
    EXPECT_TRUE(are(fold::logsumexp, {reals(4, item)}, {reals(4, 0.25)})) << item;
  }
}

// Some routines have the old value, and the others make do with the result.
TEST_P(gradients, of_logsumexp_share_with_the_old_value) {
  EXPECT_TRUE(are(fold::logsumexp, example{{0, 0, 0}}.including({0}), {reals(3, 0.25), {0.25}}));
  EXPECT_TRUE(are(fold::logsumexp, example{reals(4, -0x1p100)}.including({-inf}), {reals(4, 0.25)}));
  const example in_double = example{reals(3, -1e300)}.including({-1e300});
  EXPECT_TRUE(are(fold::logsumexp, in_double.with(&example::needs_old, true), {reals(3, 0.25), {0.25}}));
}

TEST_P(gradients, of_a_spread_that_is_zero) {
  EXPECT_TRUE(are(fold::stddev, {{0.1F, 0.1F, 0.1F, 7}, {0, 0, 0, 1}, 2}, {{0, 0, 0, 0}}));
  EXPECT_TRUE(are({fold::variance, 0}, {{4, 4, 7}, {0, 0, 1}, 2}, {{0, 0, 0}}));
}

TEST_P(gradients, of_a_spread_survive_a_large_offset) {
  EXPECT_TRUE(are(fold::stddev, {{10000.25, 10000.5, 10000.75}}, {{-0.5, 0, 0.5}}));
  EXPECT_TRUE(are(fold::variance, {{1e7, 1e7 + 1}}, {{-1, 1}}));
  for (const double offset : {1e7, 0x1p52}) {
    EXPECT_TRUE(are(fold::stddev, {{offset, offset + 1}}, {{-std::sqrt(0.5), std::sqrt(0.5)}}));
  }
}

TEST_P(gradients, of_a_spread_survive_huge_and_tiny_items) {
  const double slope = 1 / std::sqrt(3.0 * 30);
  for (const double scale : {0x1p-100, 0x1p63, 0x1p124, 0x1p-670, 0x1p670}) {
    const example given{{scale, 2 * scale, 5 * scale, 8 * scale}};
    EXPECT_TRUE(are(fold::stddev, given, {{-3 * slope, -2 * slope, slope, 4 * slope}})) << scale;
  }
  EXPECT_TRUE(are(fold::stddev, {{3e38F, -3e38F}}, {{std::sqrt(0.5), -std::sqrt(0.5)}}));
  EXPECT_TRUE(are(fold::variance, {{3e38F, -3e38F, 0}}, {{3e38F, -3e38F, 0}}));
}

TEST_P(gradients, of_masked_items_are_zero) {
  const example given{{-inf, -inf, 0, -inf, 0}, {0, 0, 1, 1, 1}, 2};
  EXPECT_TRUE(are(fold::logsumexp, given, {{0, 0, 0.5, 0, 0.5}}));
  const example pulled = given.with(&example::upstream, {1, 2, 3, 0, 1});
  EXPECT_TRUE(gives(where(), {pass::softmax_backward}, pulled, {{0, 0, 0.5, 0, -0.5}}));
  EXPECT_TRUE(gives(where(), {pass::log_softmax_backward}, pulled, {{0, 0, 1, 0, -1}, {}, {}, 1e-6}));
}

TEST_P(gradients, ignore_the_upstream_of_a_masked_item) {
  for (const double upstream : {inf, nan, 5.0}) {
    const example given{{-inf, -inf, 0, -inf, 0}, {0, 0, 1, 1, 1}, 2, {upstream, 1, 3, upstream, 1}};
    EXPECT_TRUE(gives(where(), {pass::softmax_backward}, given, {{0, 0, 0.5, 0, -0.5}}));
    EXPECT_TRUE(gives(where(), {pass::log_softmax_backward}, given, {{0, 0, 1, 0, -1}, {}, {}, 1e-6}));
    const example finite = example{{-1e9, 0, 0}}.with(&example::upstream, {upstream, 3, 1});
    EXPECT_TRUE(gives(where(), {pass::softmax_backward}, finite, {{0, 0.5, -0.5}}));
  }
}

TEST_P(gradients, of_a_softmax_outside_its_groups_are_zero) {
  for (const pass verb : {pass::softmax_backward, pass::log_softmax_backward}) {
    EXPECT_TRUE(gives(where(), {verb}, {{1, 2, 3}, {-1, 0, 1}, 1, {nan, 5, inf}}, {{0, 0, 0}}));
  }
}

TEST_P(gradients, of_old_values) {
  const example given{{2, 4}, {0, 0}, 2, {3, 5}};
  EXPECT_TRUE(are(fold::mean, given.including({10, 10}), {{1, 1}, {1, 5}}));
  EXPECT_TRUE(are(fold::mean, given.keeping({10, 10}), {{1.5, 1.5}, {0, 5}}));
  EXPECT_TRUE(are(fold::mean, given, {{1.5, 1.5}, {0, 0}}));
  EXPECT_TRUE(are(fold::max, given.including({4, 10}), {{0, 0}, {3, 5}}));
  EXPECT_TRUE(are(fold::argmax, given.including({4, 10}), {{0, 0}, {3, 5}}));
  EXPECT_TRUE(are(fold::first, given.including({10, 10}), {{0, 0}, {3, 5}}));
  EXPECT_TRUE(are(fold::last, given.including({10, 10}), {{0, 3}, {0, 5}}));
}

TEST_P(gradients, of_a_table_add_up_or_scale_by_frequency) {
  const example given = example{{1, 1, 1}, {0, 0, 1, 1}, 2, {1, 4}}.with(&example::ids, {0, 0, 0, 2});
  EXPECT_TRUE(are(fold::sum, given, {{6, 0, 4}}));
  EXPECT_TRUE(are(fold::sum, given.with(&example::scale_by_frequency, true), {{2, 0, 4}}));
  EXPECT_TRUE(are(fold::mean, given.with(&example::scale_by_frequency, true), {{1, 0, 2}, {}, {0.5, 0.5, 2, 2}}));
}

TEST_P(gradients, of_a_padding_row_are_zero) {
  const example given =
      example{{nan, 2, 6}, {0, 0, 0, 1}, 2}.with(&example::ids, {1, 0, 2, 0}).with(&example::padding, 0);
  EXPECT_TRUE(are(fold::mean, given, {{0, 0.5, 0.5}, {}, {1, 0, 3, 0}}));
  EXPECT_TRUE(are(fold::max, given, {{0, 0, 1}, {}, {0, 0, 6, 0}}));
}

TEST_P(gradients, of_a_weighted_maximum_follow_the_product) {
  EXPECT_TRUE(are(fold::max, example{{2, 6, -1}}.with(&example::weights, {1, 0.5, -4}), {{0, 0, -4}, {}, {0, 0, -1}}));
}

TEST_P(gradients, of_a_half_table_accumulate_in_float) {
  example given{{1}, {}, 5000};
  for (std::int64_t bag = 0; bag < given.group_count; ++bag) given.index.push_back(bag);
  given.ids.assign(given.index.size(), 0);
  EXPECT_TRUE(are(fold::mean, given, {{5000}}));
}

}  // namespace
}  // namespace strew_test::numerics
