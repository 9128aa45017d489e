// All that is built on sums keeps their accuracy in long groups, on every path of the CPU.

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "behaviour/numerics/support/routine.hpp"
#include "cpu/backend.hpp"
#include "cpu/long_group.hpp"

namespace strew_test::numerics {
namespace {

// A build may leave some routines out.
const routine* routine_named(const std::string& name) {
  for (const routine& each : routines()) {
    if (each.name == name) return &each;
  }
  return nullptr;
}

// What a routine writes to its first output, which has so many rows.
std::vector<float> result_of(const routine& verb, arguments call, std::int64_t rows, std::int64_t width) {
  std::vector<float> out(to_size(rows * width));
  call.outs.insert(call.outs.begin(), dense(out.data(), {rows, width}));
  verb.run(cpu_backend::par(), call);
  return out;
}

arguments arguments_of(long_group& task) {
  arguments call;
  call.input = task.items();
  call.groups = task.groups();
  return call;
}

class long_statistics : public testing::TestWithParam<group_kind> {};

INSTANTIATE_TEST_SUITE_P(, long_statistics, testing::Values(group_kind::index, group_kind::offsets),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST_P(long_statistics, of_exponentials) {
  if (routine_named("softmax_float") == nullptr) GTEST_SKIP() << "this build has no statistics";
  for_each_long_group(GetParam(), [](long_group& task) {
    task.set_terms({0, task.each.later == task.each.first ? -2.3F : std::log(task.each.later)});
    const double total = 1 + std::exp(double{task.each.later}) * static_cast<double>(task.size - 1);
    task.expect_in_row(result_of(*routine_named("softmax_float"), arguments_of(task), task.n, task.width),
                       task.first_position, 1 / total);
    const auto logarithms = result_of(*routine_named("logsumexp_float"), arguments_of(task), task.m, task.width);
    EXPECT_NEAR(logarithms[to_size(task.group * task.width)], std::log(total), sum_tolerance);
  });
}

TEST_P(long_statistics, of_deviations) {
  if (routine_named("stddev_float") == nullptr) GTEST_SKIP() << "this build has no statistics";
  for_each_long_group(GetParam(), [](long_group& task) {
    const double step = std::sqrt(task.each.later);
    long double sum = 0;
    long double squares = 0;
    for (std::int64_t i = 0, k = 0; i < task.n; ++i) {
      if (task.ids[to_size(i)] != task.group) continue;
      const auto value = static_cast<float>((k < 2 ? std::sqrt(task.each.first) : step) * (k % 2 == 0 ? 1 : -1));
      std::fill_n(task.values.begin() + i * task.width, task.width, value);
      sum += value;
      squares += double{value} * value;
      ++k;
    }
    const auto size = static_cast<long double>(task.size);
    const auto variance = static_cast<double>((squares - sum * sum / size) / (size - 1));
    const auto out = result_of(*routine_named("stddev_float"), arguments_of(task), task.m, task.width);
    EXPECT_NEAR(std::pow(out[to_size(task.group * task.width)], 2), variance, sum_tolerance * variance);
  });
}

// Each look-up is a bag of its own, so a row of the table's gradient is the sum of some rows of grad_out.
TEST(long_gradients, of_a_table) {
  for_each_long_group(group_kind::index, [](long_group& task) {
    std::vector<std::int32_t> ids(task.ids.begin(), task.ids.end());
    float unread = 0;
    arguments call;
    call.input = {&unread, {task.m, task.width}, {0, 0}};
    call.ids = dense(ids.data(), {task.n});
    call.groups = {group_kind::size, {}, 1};
    call.upstream = {task.items()};
    task.expect_in_each_column(result_of(*routine_named("bag_sum_backward_float"), call, task.m, task.width),
                               task.total());
  });
}

}  // namespace
}  // namespace strew_test::numerics
