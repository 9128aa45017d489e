// Results have the same bits for any number of threads, and in whatever order an executor runs its tasks.

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "cpu/backend.hpp"
#include "cpu/paths.hpp"
#include "support/assertions.hpp"
#include "support/lazy_problem.hpp"

namespace strew_test {
namespace {

const cpu_backend seq = cpu_backend::seq();

void expect_same_bits(staged_call call) {
  call.run(seq);
  const std::vector<number> expected = call.outputs()[0].values;
  for (const cpu_backend& other : {cpu_backend::threads(2), cpu_backend::threads(5), cpu_backend::threads(64),
                                   cpu_backend::custom(3, run_backwards), cpu_backend::custom(33, run_shuffled)}) {
    call.run(other);
    EXPECT_TRUE(identical(call.outputs()[0], expected)) << call.description() << ", " << other.thread_count();
  }
}

void expect_same_bits(const std::string& name, const phrasing& how) {
  random_source random(name);
  for (const outline& sizes : cpu_paths()) {
    problem task = random_problem(random, find_operation(name), sizes, how.kind);
    make_order_sensitive(random, task);
    expect_same_bits({seq, find_operation(name), task, how});
  }
}

// Ids drop some items, and weights have heads or several sets.
void expect_same_bits_of_lazy_items(const std::string& name, const phrasing& how) {
  const operation& op = find_operation(name);
  random_source random(name);
  for (const outline& sizes : {rows(100'000, 40, 1, skew::hub), rows(40'000, 20'000, 1, skew::power_law),
                               rows(3000, 17'000, 33, skew::hub), outline{{5000, 3, 20}, {5000, 1, 1}, 0, 3}}) {
    const problem task = random_lazy_problem(random, seq, op, sizes, how, {{layout::dense}, true, true}, 2);
    expect_same_bits({seq, op, task, how});
  }
}

TEST(same_bits, by_index) { expect_same_bits("sum_float", {group_kind::index}); }
TEST(same_bits, by_sorted_index) { expect_same_bits("sum_float", {group_kind::sorted_index}); }
TEST(same_bits, by_offsets) { expect_same_bits("sum_float", {group_kind::offsets}); }
TEST(same_bits, by_lengths) { expect_same_bits("sum_float", {group_kind::lengths}); }
TEST(same_bits, by_size) { expect_same_bits("sum_float", {group_kind::size}); }
TEST(same_bits, by_a_plan) { expect_same_bits("sum_float", {group_kind::index, true}); }
TEST(same_bits, with_counts) { expect_same_bits("mean_float", {group_kind::index}); }
TEST(same_bits, of_complex_numbers) { expect_same_bits("sum_complex", {group_kind::offsets}); }
TEST(same_bits, of_bags) { expect_same_bits_of_lazy_items("weighted_bag_weighted_mean", {group_kind::offsets}); }
TEST(same_bits, of_sparse_segments) {
  expect_same_bits_of_lazy_items("sparse_segment_sum", {group_kind::sorted_index});
}
TEST(same_bits, of_messages) { expect_same_bits_of_lazy_items("message_sum", {group_kind::index}); }
TEST(same_bits, of_weighted_scatter) { expect_same_bits_of_lazy_items("weighted_scatter_mean", {group_kind::index}); }
TEST(same_bits, of_dot) { expect_same_bits_of_lazy_items("dot_float", {}); }

}  // namespace
}  // namespace strew_test
