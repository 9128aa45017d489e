// The plain loops, and the check that guards every timing.
#include "tool/check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "helpers.hpp"
#include "support/generate.hpp"
#include "tool/plain_loop.hpp"
#include "tool/selection.hpp"

namespace strew::bench {
namespace {

using values = std::vector<double>;

// Group 0 has item 1, group 1 is empty, and group 2 has items 0, 2 and 3.
const problem four_items({{2, 0, 2, 2}, 3}, {{0, 1, 1, 3}, 4});

workload by_hand(operation op, std::optional<reduction> reducer) {
  workload work(four_items, {op, reducer, 1, element::float64});
  const auto set = [](numbers& array, const values& given) {
    for (std::size_t k = 0; k < array.size(); ++k) array.set(k, given.at(k));
  };
  set(work.plain.values, {1, -2, 4, 4});
  set(work.plain.weights, {2, 3, 1, -1});
  set(work.plain.other, {5, 7, 6, 1});
  set(work.plain.saved.values, {0.5, 1, 0.25, 0.25});
  set(work.plain.stats, {3, 1, -std::numeric_limits<double>::infinity(), 0, 2, 2});
  if (reducer == reduction::argmax) work.plain.saved.positions = {1, 4, 3};
  return work;
}

TEST(plain_loop, gives_what_was_worked_out_by_hand) {
  using o = operation;
  using r = reduction;
  const auto e = [](double x) { return std::exp(x); };
  const double total = e(1) + 2 * e(4);
  const double log_total = std::log(total);
  const double scores = e(3) + e(1) + e(-1);
  const double root3 = std::sqrt(3.0);
  const std::tuple<operation, std::optional<reduction>, values> cases[] = {
      {o::scatter, r::sum, {-2, 0, 9}},
      {o::plan, r::mean, {-2, 0, 3}},
      {o::coo, r::sum, {1, 0, 6}},
      {o::csr, r::min, {1, 0, -2}},
      {o::scatter, r::argmax, {-2, 0, 4}},
      {o::scatter, r::logsumexp, {-2, -std::numeric_limits<double>::infinity(), log_total}},
      {o::scatter, r::variance, {0, 0, 3}},
      {o::scatter, r::fuse, {-2, 0, 3, -2, 0, 1, -2, 0, 4, 0, 0, root3}},
      {o::gather, {}, {4, 1, 4, 4}},
      {o::bag, r::sum, {-2, 0, 3}},
      {o::weighted_bag, r::max, {-4, 0, 3}},
      {o::message, r::sum, {-6, 0, -4}},
      {o::message_graph, r::sum, {-4, 0, -3}},
      {o::weighted_scatter, r::mean, {-6, 0, 2.0 / 3}},
      {o::dot, {}, {6, -10, -12, 24}},
      {o::softmax, {}, {e(1) / total, 1, e(4) / total, e(4) / total}},
      {o::log_softmax, {}, {1 - log_total, 0, 4 - log_total, 4 - log_total}},
      {o::attention, {}, {-2, 0, (e(3) - 2 * e(1) + 4 * e(-1)) / scores}},
      {o::scatter_backward, r::sum, {6, 5, 6, 6}},
      {o::csr_backward, r::mean, {5, 2, 2, 2}},
      {o::scatter_backward, r::max, {0, 5, 6, 0}},
      {o::scatter_backward, r::argmax, {0, 5, 0, 6}},
      {o::scatter_backward, r::logsumexp, {6 * e(1 - log_total), 5, 6 * e(4 - log_total), 6 * e(4 - log_total)}},
      {o::scatter_backward, r::stddev, {-2 * root3, 0, root3, root3}},
      {o::softmax_backward, {}, {0.375, 0, 0.4375, -0.8125}},
      {o::log_softmax_backward, {}, {5 - 12 * e(0.5), 7 - 7 * e(1), 6 - 12 * e(0.25), 1 - 12 * e(0.25)}},
      {o::bag_backward, r::mean, {2, 7, 0, 2}},
      {o::message_graph_backward, r::mean, {6, 12, 0, -2}},
      {o::attention_backward,
       {},
       {3 * e(1), 8 * e(-1), 0, 3 * e(-3), -12.5 * e(-1), 2.25 * e(1), -6.75 * e(-1), 11.25 * e(-3)}},
      {o::weighted_scatter_backward, r::sum, {12, 15, 6, -6, 6, -10, 24, 24}},
      {o::index_add, {}, {-1.5, 0.5, 9.5}},
      {o::index_put, {}, {-2, 0.5, 4}},
      {o::scan, r::sum, {1, -2, 5, 9}},
      {o::scan_csr, r::max, {1, -2, 4, 4}},
      {o::order_free, r::sum, {-2, 0, 9}},
      {o::order_free_csr, r::mean, {1, 0, 2}},
      {o::median, {}, {-2, 0, 4}},
      {o::median_csr, {}, {1, 0, 4}},
  };
  for (const auto& [op, reducer, expected] : cases) {
    const workload work = by_hand(op, reducer);
    SCOPED_TRACE(name_of(work.which));
    const results found = exact_results(work);
    ASSERT_EQ(found.values.size(), expected.size());
    for (std::size_t k = 0; k < expected.size(); ++k) EXPECT_DOUBLE_EQ(found.values[k], expected[k]) << k;
    EXPECT_EQ(found.positions, op == o::scatter && reducer == r::argmax ? (ids{1, 4, 2}) : ids());
  }
}

// Two features, each with two bags and two rows. Only the first bag of each has ids: 1, and then 0, 1 and 1.
const problem two_features = four_items.in_features(2);

workload on_two_tables(operation op, reduction reducer) {
  workload work(two_features, {op, reducer, 2, element::float64});
  work.plain.values = {element::float64, values{1, 2, 3, 4, 5, -6, 8, -9}};
  work.plain.other = {element::float64, values{1, -2, 3, 6, 9, 9, 9, 9}};
  return work;
}

void expect_values(const numbers& found, const values& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t k = 0; k < expected.size(); ++k) EXPECT_NEAR(found[k], expected[k], 1e-9) << k;
}

TEST(plain_loop, ranks_each_column_with_the_first_of_equals_first) {
  const problem pair_and_five({{0, 0, 1, 1, 1, 1, 1}, 2});
  const auto ranked = [&](operation op) {
    workload work(pair_and_five, {op, {}, 2, element::float64});
    work.plain.values = {element::float64, values{2, 7, 1, 7, 5, 1, 9, 2, 5, 3, 0, 4, 6, 5}};
    return exact_results(work);
  };
  expect_values(ranked(operation::median).values, {1.5, 7, 5, 3});
  expect_values(ranked(operation::top_k).values, {2, 7, 1, 7, 0, 0, 0, 0, 9, 5, 6, 4, 5, 3, 5, 2});
  EXPECT_EQ(ranked(operation::top_k).positions, (ids{0, 0, 1, 1, 7, 7, 7, 7, 3, 6, 6, 5, 2, 4, 4, 3}));
  EXPECT_EQ(ranked(operation::argsort).positions, (ids{1, 0, 0, 1, 5, 2, 2, 3, 4, 4, 6, 5, 3, 6}));
}

TEST(plain_loop, pools_many_tables_sample_by_sample) {
  EXPECT_EQ(two_features.offsets, (ids{0, 1, 1, 4, 4}));
  EXPECT_EQ(two_features.sorted_sources, (ids{1, 0, 1, 1}));
  const auto pooled = [](reduction by) { return exact_results(on_two_tables(operation::tables, by)).values; };
  expect_values(pooled(reduction::sum), {3, 4, 21, -24, 0, 0, 0, 0});
  expect_values(pooled(reduction::mean), {3, 4, 7, -8, 0, 0, 0, 0});
  expect_values(pooled(reduction::max), {3, 4, 8, -6, 0, 0, 0, 0});
}

TEST(plain_loop, steps_each_row_once_by_its_whole_gradient) {
  const auto step = [](double g, double sum) { return step_rate * g / std::sqrt(sum); };
  const results each = exact_results(on_two_tables(operation::tables_adagrad, reduction::sum));
  expect_values(each.states, {0.5, 0.5, 1.5, 4.5, 9.5, 36.5, 36.5, 144.5});
  expect_values(each.values, {1, 2, 3 - step(1, 1.5), 4 + step(2, 4.5), 5 - step(3, 9.5), -6 - step(6, 36.5),
                              8 - step(6, 36.5), -9 - step(12, 144.5)});
  const results rowwise = exact_results(on_two_tables(operation::tables_rowwise, reduction::mean));
  expect_values(rowwise.states, {0.5, 3, 3, 10.5});
  expect_values(rowwise.values, {1, 2, 3 - step(1, 3), 4 + step(2, 3), 5 - step(1, 3), -6 - step(2, 3),
                                 8 - step(2, 10.5), -9 - step(4, 10.5)});
}

TEST(check, notices_a_wrong_state) {
  const workload work = on_two_tables(operation::tables_rowwise, reduction::sum);
  results found = exact_results(work);
  EXPECT_EQ(find_mismatch(work, found), std::nullopt);
  found.states.set(2, found.states[2] + 1e-9);
  EXPECT_TRUE(contains(find_mismatch(work, found).value_or(""), "the state at row 2, column 0 is"));
}

TEST(check, accepts_the_right_results_of_every_case_and_notices_any_one_change) {
  const arguments all =
      parse_arguments({"--families", "all", "--widths", "2", "--types", "float,double,half,bfloat16,quantized4"});
  for (const timed_case& which : choose_cases(all)) {
    SCOPED_TRACE(name_of(which));
    const workload work(four_items, which);
    const element type = unquantized(which.type);
    results right = exact_results(work);
    right.values = converted(right.values, type, 1);
    EXPECT_EQ(find_mismatch(work, right), std::nullopt);
    EXPECT_NE(find_mismatch(work, work.blank_results(type)), std::nullopt);
    for (std::size_t k = 0; k < right.values.size() + right.positions.size(); ++k) {
      results wrong = right;
      if (k < right.values.size()) {
        const double value = right.values[k];
        const double change = std::max(1e-3, 4 * epsilon_of(type) * std::abs(value));
        wrong.values.set(k, std::isinf(value) ? 0 : value + change);
      } else {
        ++wrong.positions[k - right.values.size()];
      }
      EXPECT_NE(find_mismatch(work, wrong), std::nullopt) << k;
    }
  }
}

TEST(check, holds_a_hub_to_the_promise_for_long_sums) {
  const problem hub(uniform(200'000, 3, 0.9));
  for (const timed_case& which :
       {timed_case{operation::scatter, reduction::variance, 1}, timed_case{operation::scatter, reduction::logsumexp, 1},
        timed_case{operation::softmax, {}, 1}, timed_case{operation::log_softmax, {}, 1}}) {
    SCOPED_TRACE(name_of(which));
    const workload work(hub, which);
    const bool is_logarithm = which.op == operation::log_softmax || which.reducer == reduction::logsumexp;
    const auto passes_with_sums_off_by = [&](double error) {
      results found = exact_results(work);
      for (std::size_t k = 0; k < found.values.size(); ++k) {
        found.values.set(k, found.values[k] + (is_logarithm ? error : error * found.values[k]));
      }
      found.values = converted(found.values, element::float32, 1);
      return !find_mismatch(work, found);
    };
    EXPECT_TRUE(passes_with_sums_off_by(0.9e-4));
    EXPECT_FALSE(passes_with_sums_off_by(2e-4));
  }
}

TEST(check, notices_a_wrong_gradient_of_a_score_in_a_hub) {
  const problem hub(uniform(20'000, 3, 0.9), random_sources(20'000, 50));
  const workload work(hub, {operation::attention_backward, {}, 32});
  ASSERT_EQ(work.plain.weights.size(), 2 * 20'000U);
  results right = exact_results(work);
  right.values = converted(right.values, element::float32, 1);
  EXPECT_EQ(find_mismatch(work, right), std::nullopt);
  const std::size_t in_hub = 50 * 32 + 2 * 10'000 + 1;
  right.values.set(in_hub, right.values[in_hub] + 1e-7);
  EXPECT_NE(find_mismatch(work, right), std::nullopt);
}

TEST(check, notices_one_lost_item_in_a_hub) {
  const problem hub(uniform(200'000, 3, 0.9));
  const workload work(hub, {operation::scatter, reduction::sum, 1});
  results found = exact_results(work);
  found.values = converted(found.values, element::float32, 1);
  EXPECT_EQ(find_mismatch(work, found), std::nullopt);
  found.values.set(1, found.values[1] + step_of(element::float32));
  EXPECT_TRUE(contains(find_mismatch(work, found).value_or(""), "the value at row 1, column 0 is"));
}

}  // namespace
}  // namespace strew::bench
