// Stated answers at the edges. Each must come out of every kind of groups that can express it, at widths that take
// different kernels, and out of the reference too.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "support/assertions.hpp"
#include "support/fixture.hpp"

namespace strew_test {
namespace {

using reals = std::vector<double>;
using longs = std::vector<std::int64_t>;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

struct example {
  reals input;
  longs index;
  std::int64_t group_count = 1;
  reference::old_values old_use = {};
  reals old = {};

  example including(const reals& self) const { return {input, index, group_count, {true, old_use.keep_empty}, self}; }
  example keeping(const reals& self) const { return {input, index, group_count, {old_use.include_self, true}, self}; }
};

example one_group(const reals& items) { return {items, longs(items.size(), 0)}; }

template <class T>
std::vector<T> cycle(const std::vector<T>& period, std::size_t size) {
  std::vector<T> all(size);
  for (std::size_t i = 0; i < size; ++i) all[i] = period[i % period.size()];
  return all;
}

reals operator+(reals a, const reals& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

std::vector<number> widened(const reals& column, std::int64_t width) {
  std::vector<number> rows;
  for (const double value : column) rows.insert(rows.end(), to_size(width), value);
  return rows;
}

// Only a sanitized build may lack an operation.
bool is_left_out(const std::string& name) {
  const std::vector<const operation*> all = operations();
  return STREW_TEST_SOME_OPERATIONS != 0 &&
         std::none_of(all.begin(), all.end(), [&](const operation* op) { return op->name == name; });
}

class edge_cases : public policy_test {
 protected:
  static testing::AssertionResult gives(const std::string& name, const example& given, const reals& result,
                                        const reals& positions = {}) {
    if (is_left_out(name)) return testing::AssertionSuccess();
    const operation& op = find_operation(name);
    const reference::grouping groups{{{length(given.index), 1}, given.index}, 0, given.group_count};
    const shape widths = given.index.size() > 1000 ? shape{1} : shape{1, 3, 5, 16, 67};
    for (const std::int64_t width : widths) {
      const problem task{{{length(given.input), width}, widened(given.input, width)},
                         groups,
                         given.old_use,
                         widened(given.old, width)};
      std::vector<number> expected = widened(result, width);
      for (number& value : expected) value = op.outs[0].rounded(value);

      for (const phrasing& how : phrasings_of(groups)) {
        staged_call call(where(), op, task, how);
        testing::AssertionResult outcome = matches_reference(call, where());
        if (outcome) outcome = identical(call.outputs()[0], expected);
        if (outcome && op.outs.size() > 1) outcome = identical(call.outputs()[1], widened(positions, width));
        if (!outcome) return outcome << " (" << call.description() << ")";
      }
    }
    return testing::AssertionSuccess();
  }
};

STREW_FOR_EACH_POLICY(edge_cases);

TEST_P(edge_cases, empty_groups) {
  const example given{{1}, {1}, 3};
  for (const char* name : {"sum_float", "mean_float", "mean_int8", "sqrt_n_half_to_float", "max_float", "min_double",
                           "count_float", "first_bfloat16", "last_int64", "any_float"}) {
    EXPECT_TRUE(gives(name, given, {0, 1, 0}));
  }
  EXPECT_TRUE(gives("prod_float", {{5}, {1}, 3}, {1, 5, 1}));
  EXPECT_TRUE(gives("all_bool", {{0}, {1}, 3}, {1, 0, 1}));
  EXPECT_TRUE(gives("monoid_multiplies", {{5}, {1}, 3}, {1, 5, 1}));
  EXPECT_TRUE(gives("argmax_float", {{-7, -3, -5}, {1, 1, 0}, 3}, {-5, -3, 0}, {2, 1, 3}));
}

TEST_P(edge_cases, an_item_equal_to_the_identity_is_not_an_empty_group) {
  EXPECT_TRUE(gives("max_float", one_group({-inf}), {-inf}));
  EXPECT_TRUE(gives("min_double", one_group({inf}), {inf}));
  EXPECT_TRUE(gives("argmax_float", one_group({-inf}), {-inf}, {0}));
  EXPECT_TRUE(gives("argmax_float", one_group(reals(5000, -inf)), {-inf}, {0}));
  EXPECT_TRUE(gives("argmin_float", one_group({inf, inf}), {inf}, {0}));
  EXPECT_TRUE(gives("argmax_int8", one_group({-128}), {-128}, {0}));
  EXPECT_TRUE(gives("min_uint32_or_99", {{4294967295}, {0}, 2}, {4294967295, 99}));
}

TEST_P(edge_cases, the_first_of_equals_wins) {
  EXPECT_TRUE(gives("argmax_float", one_group({1, 3, 3, 2}), {3}, {1}));
  EXPECT_TRUE(gives("argmin_float", one_group({3, 1, 1, 2}), {1}, {1}));
  EXPECT_TRUE(gives("argmax_float", {reals(10'000, 6), cycle(longs{0, 1}, 10'000), 2}, {6, 6}, {0, 1}));
}

TEST_P(edge_cases, zeros_of_either_sign_tie) {
  const example given{{-0.0, 0.0, 0.0, -0.0}, {0, 0, 1, 1}, 2};
  EXPECT_TRUE(gives("argmax_float", given, {-0.0, 0.0}, {0, 2}));
  EXPECT_TRUE(gives("argmin_float", given, {-0.0, 0.0}, {0, 2}));
  EXPECT_TRUE(gives("max_float", given, {-0.0, 0.0}));
  EXPECT_TRUE(gives("min_double", given, {-0.0, 0.0}));
}

TEST_P(edge_cases, the_first_zero_wins_in_a_long_group) {
  for (const std::size_t first : {1U, 7U, 13U, 4100U}) {
    const example given = one_group(reals(first, -1) + reals{-0.0} + reals(100, 0.0));
    EXPECT_TRUE(gives("max_float", given, {-0.0}));
    EXPECT_TRUE(gives("argmax_float", given, {-0.0}, {static_cast<double>(first)}));
  }
}

TEST_P(edge_cases, the_first_nan_wins) {
  const example given{{nan, 2, 6, 2, nan, 6, 2, 6, nan}, {0, 0, 0, 1, 1, 1, 2, 2, 2}, 3};
  for (const char* name : {"argmin_float", "argmax_float", "argmax_half", "max_float", "min_double"}) {
    EXPECT_TRUE(gives(name, given, {nan, nan, nan}, {0, 4, 8}));
    EXPECT_TRUE(gives(name, one_group(reals(5001, 1) + reals(5000, nan) + reals{inf, -inf}), {nan}, {5001}));
  }
}

TEST_P(edge_cases, include_self_is_one_more_item_ahead_of_the_others) {
  EXPECT_TRUE(gives("mean_float", one_group({2, 4}).including({10}), {16.0 / 3}));
  EXPECT_TRUE(gives("first_bfloat16", one_group({2, 4}).including({10}), {10}));
  EXPECT_TRUE(gives("last_int64", example{{2, 4}, {0, 0}, 2}.including({10, 20}), {4, 20}));
  EXPECT_TRUE(gives("count_float", example{{2, 4}, {0, 0}, 2}.including({10, 20}), {12, 20}));
  EXPECT_TRUE(gives("argmax_float", example{{5, 5, 5}, {0, 1, 2}, 3}.including({9, 5, 1}), {9, 5, 5}, {3, 3, 2}));
  EXPECT_TRUE(gives("min_uint32_or_99", example{{5}, {0}, 2}.including({7, 8}), {5, 8}));
}

TEST_P(edge_cases, a_later_batch_does_not_meet_the_zero_of_an_empty_group) {
  const reals first_batch{-8, -inf};
  EXPECT_TRUE(gives("max_float", example{{-8}, {0}, 2}.keeping({-inf, -inf}), first_batch));
  EXPECT_TRUE(gives("max_float", example{{-9, -4}, {0, 1}, 2}.including(first_batch), {-8, -4}));
}

TEST_P(edge_cases, keep_empty_touches_only_groups_with_items) {
  const example given{{2, 4}, {1, 1}, 3};
  EXPECT_TRUE(gives("mean_float", given.keeping({-0.0, nan, 7}), {-0.0, 3, 7}));
  EXPECT_TRUE(gives("argmax_float", given.keeping({9, 9, 9}), {9, 4, 9}, {2, 1, 2}));
  EXPECT_TRUE(gives("min_uint32_or_99", given.keeping({7, 1, 8}), {7, 2, 8}));
  EXPECT_TRUE(gives("sum_float", given.keeping({}).including({7, 1, 8}), {7, 7, 8}));
}

TEST_P(edge_cases, integer_means_round_down_and_do_not_overflow) {
  EXPECT_TRUE(gives("mean_int8", one_group({-1, -2}), {-2}));
  EXPECT_TRUE(gives("mean_int8", one_group({100, 100}), {100}));
  EXPECT_TRUE(gives("mean_int8", one_group(reals(5000, -128)), {-128}));
  EXPECT_TRUE(gives("mean_int32_to_float", one_group({-1, -2}), {-1.5}));
  EXPECT_TRUE(gives("mean_int32_to_float", one_group({0x1p30, 0x1p30, 0x1p30, 0x1p30}), {0x1p30}));
}

TEST_P(edge_cases, integers_wrap_unless_the_output_is_wider) {
  EXPECT_TRUE(gives("sum_int32", one_group({2147483647, 1}), {-2147483648.0}));
  EXPECT_TRUE(gives("sum_int32", one_group(reals(67, 0x1p30)), {-0x1p30}));
  EXPECT_TRUE(gives("prod_int16", one_group({-1, -1, 300, 300}), {24464}));
  EXPECT_TRUE(gives("sum_int8_to_int64", one_group(reals(300, 127)), {38100}));
}

TEST_P(edge_cases, floating_results_truncate_and_saturate_into_integers) {
  const example given{{0.75, 0.75, -0.75, -1, 3e9, -inf, nan}, {0, 0, 1, 1, 2, 3, 4}, 5};
  EXPECT_TRUE(gives("sum_float_to_int32", given, {1, -1, 2147483647, -2147483648.0, 0}));
}

TEST_P(edge_cases, a_sum_of_bools_is_their_or) {
  EXPECT_TRUE(gives("sum_bool", one_group(reals(256, 1)), {1}));
  EXPECT_TRUE(gives("sum_bool", {{0, 0, 1}, {0, 1, 1}, 2}, {0, 1}));
}

TEST_P(edge_cases, half_types_accumulate_in_float) {
  EXPECT_TRUE(gives("mean_half", one_group({60000, 60000}), {60000}));
  EXPECT_TRUE(gives("sum_half", one_group(reals(5000, 1)), {5000}));
  EXPECT_TRUE(gives("sum_half", one_group({60000, 60000, -60000}), {60000}));
  EXPECT_TRUE(gives("mean_bfloat16", one_group(reals(300, 2) + reals(300, 0)), {1}));
}

TEST_P(edge_cases, half_types_round_once) {
  // Halves near 2048 are 2 apart, so adding either 1 alone changes nothing.
  EXPECT_TRUE(gives("sum_half", one_group({2048, 1, 1}), {2050}));
  EXPECT_TRUE(gives("sum_half", one_group({2048, 1}).including({1}), {2050}));
  EXPECT_TRUE(gives("sum_half", one_group(reals{2048, 1} + reals(20'000, 0) + reals{1}), {2050}));
}

TEST_P(edge_cases, a_named_accumulator_is_used) {
  EXPECT_TRUE(gives("sum_float_in_double", one_group(reals{0x1p24} + reals(4096, 1)), {16781312}));
  EXPECT_TRUE(gives("sum_float_in_double", one_group({0x1p30, 1, -0x1p30}), {1}));
}

TEST_P(edge_cases, a_sum_that_cancels_has_the_same_bits_in_every_run) {
  problem task{{{100'000}, {}}, {tensor<std::int64_t>::filled({100'000}, 0), 0, 1}, {}, {}};
  for (int i = 0; i < 25'000; ++i) task.input.values.insert(task.input.values.end(), {1e16, 1, -1e16, 1});
  for (const phrasing& how : phrasings_of(task.groups)) {
    staged_call call(where(), find_operation("sum_double"), task, how);
    call.run(where());
    const std::vector<number> first = call.outputs()[0].values;
    for (int run = 0; run < 3; ++run) {
      call.run(where());
      EXPECT_TRUE(identical(call.outputs()[0], first)) << call.description();
    }
  }
}

TEST_P(edge_cases, dropped_items_are_neither_counted_nor_read) {
  EXPECT_TRUE(gives("mean_float", {{2, 50, 4, 60}, {0, -1, 0, -100}, 2}, {3, 0}));
  EXPECT_TRUE(gives("mean_float", {{nan, 2, 4, nan}, {-1, 0, 0, 2}, 2}, {3, 0}));
  EXPECT_TRUE(gives("count_float", {{1, 1, 1}, {0, 7, 0}, 1}, {2}));
}

TEST_P(edge_cases, offsets_need_not_cover_the_items) {
  const longs of_offsets_1_3_3_4{-1, 0, 0, 2, 3};
  EXPECT_TRUE(gives("mean_float", {{9, 1, 3, 8, 9}, of_offsets_1_3_3_4, 3}, {2, 0, 8}));
  EXPECT_TRUE(gives("argmax_float", {{9, 1, 3, 8, 9}, of_offsets_1_3_3_4, 3}, {3, 0, 8}, {2, 5, 3}));
  EXPECT_TRUE(gives("gather_float", {{1, 2, 4}, of_offsets_1_3_3_4, 3}, {0, 1, 1, 4, 0}));
}

TEST_P(edge_cases, no_groups_or_no_items) {
  EXPECT_TRUE(gives("sum_float", {{4, 5}, {0, 0}, 0}, {}));
  EXPECT_TRUE(gives("sum_float", {{}, {}, 2}, {0, 0}));
  EXPECT_TRUE(gives("argmax_float", {{}, {}, 2}, {0, 0}, {0, 0}));
  EXPECT_TRUE(gives("sum_float", {{}, {}, 0}, {}));
  EXPECT_TRUE(gives("gather_float", {{1, 2}, {}, 2}, {}));
  EXPECT_TRUE(gives("gather_float", {{}, {0, 0}, 0}, {0, 0}));
}

TEST_P(edge_cases, one_group_takes_nearly_everything) {
  EXPECT_TRUE(gives("sum_float", {reals(200'000, 1), longs(200'000, 3), 5}, {0, 0, 0, 200'000, 0}));
  longs index(1 << 20, 1);
  index[0] = 0;
  EXPECT_TRUE(gives("sum_float", {reals(index.size(), 1), index, 2}, {1, 1'048'575}));
}

TEST_P(edge_cases, a_count_reads_no_items) {
  if (is_left_out("count_float")) return;
  const operation& count = find_operation("count_float");
  const reference::grouping groups{{{40, 1}, cycle(longs{1}, 40)}, 0, 2};
  for (const phrasing& how : phrasings_of(groups)) {
    for (const std::int64_t stride : {1, 5}) {
      const placed_tensor out(where(), count.outs[0], {2}, layout::dense);
      const raw_view no_columns{nullptr, {40, 0}, {stride, 1}};
      count.run(where(), {no_columns, stage_groups(where(), count.id, groups, {40, 0}, how).raw, {out.view()}, {}});
      EXPECT_TRUE(identical(out.read(), {0, 40}));
    }
  }
}

TEST_P(edge_cases, gathers_more_than_65535_ids) {
  EXPECT_TRUE(gives("gather_float", {{1, 2, 4}, cycle(longs{0, 1, 2}, 66'000), 3}, cycle(reals{1, 2, 4}, 66'000)));
}

TEST_P(edge_cases, more_than_65535_batches_or_columns) {
  constexpr std::int64_t many = 66'000;
  const std::vector<number> input = widened(cycle(reals{1, 2, 4, 8, 16}, 3 * many), 1);
  const problem batched{{{many, 3}, input}, {{{1, 3}, {0, 2, 2}}, 1, 3}, {}, {}};
  const problem wide{{{3, many}, input}, {{{3, 1}, {0, 2, 2}}, 0, 3}, {}, {}};
  for (const char* name : {"sum_float", "gather_float"}) {
    for (const problem& task : {batched, wide}) {
      for (const group_kind kind : {group_kind::index, group_kind::offsets}) {
        staged_call call(where(), find_operation(name), task, {kind});
        EXPECT_TRUE(matches_reference(call, where()));
      }
    }
  }
}

}  // namespace
}  // namespace strew_test
