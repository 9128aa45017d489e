// Results have the same bits for any number of threads, and in whatever order an executor runs its tasks.

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "cpu/backend.hpp"
#include "cpu/paths.hpp"
#include "support/assertions.hpp"

namespace strew_test {
namespace {

void expect_same_bits(const std::string& name, const phrasing& how) {
  const cpu_backend seq = cpu_backend::seq();
  const std::vector<cpu_backend> others{cpu_backend::threads(2), cpu_backend::threads(5), cpu_backend::threads(64),
                                        cpu_backend::custom(3, run_backwards), cpu_backend::custom(33, run_shuffled)};
  random_source random(name);
  for (const outline& sizes : cpu_paths()) {
    problem task = random_problem(random, find_operation(name), sizes, how.kind);
    make_order_sensitive(random, task);
    staged_call call(seq, find_operation(name), task, how);
    call.run(seq);
    const std::vector<number> expected = call.outputs()[0].values;
    for (const cpu_backend& other : others) {
      call.run(other);
      EXPECT_TRUE(identical(call.outputs()[0], expected)) << call.description() << ", " << other.thread_count();
    }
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

}  // namespace
}  // namespace strew_test
