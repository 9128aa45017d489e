// How much scratch a call takes, and what happens when there is none.

#include <gtest/gtest.h>

#include <cstdint>
#include <new>
#include <string>

#include "cpu/backend.hpp"
#include "cpu/paths.hpp"
#include "support/assertions.hpp"
#include "support/lazy_problem.hpp"

namespace strew_test {
namespace {

constexpr std::int64_t threads = 4;

TEST(scratch, is_a_few_ids_an_item_and_a_few_states_an_output) {
  constexpr std::int64_t n = 40'000;
  constexpr std::int64_t width = 64;
  constexpr std::int64_t state_bytes = 16;
  random_source random("scratch");
  for (const std::int64_t m : {4, 500}) {
    const std::int64_t allowed = 4 * 8 * n + 4 * state_bytes * m * width + threads * 65'536;
    ASSERT_LT(allowed, n * width * 2) << "the bound must rule out a copy of the rows, even of halves";
    for (const group_kind kind : {group_kind::index, group_kind::sorted_index, group_kind::offsets}) {
      const problem task = random_problem(random, find_operation("sum_float"), rows(n, m, width, skew::hub), kind);
      for (const char* name : {"mean_half", "argmax_float"}) {
        const cpu_backend policy = cpu_backend::custom(threads, run_in_order);
        phrasing how{kind};
        how.input_layout = m == 4 ? layout::transposed : layout::dense;
        staged_call call(policy, find_operation(name), task, how);
        call.run(policy);
        EXPECT_LE(policy.meter().peak, to_size(allowed)) << call.description();
      }
    }
  }
}

TEST(scratch, holds_no_lazy_items) {
  constexpr std::int64_t n = 8000;
  constexpr std::int64_t m = 8;
  constexpr std::int64_t width = 128;
  constexpr std::int64_t t = 2;
  constexpr std::int64_t state_bytes = 16;
  constexpr std::int64_t allowed = 4 * 8 * n + 4 * state_bytes * t * m * width + threads * 65'536;
  static_assert(allowed < n * width, "the bound must rule out a copy of the rows, even of bytes");
  random_source random("lazy");
  for (const operation* op : lazy_operations()) {
    const cpu_backend policy = cpu_backend::custom(threads, run_in_order);
    const phrasing how{random_kind(random, op->lazy->groups), op->lazy->groups == family::plans};
    staged_call call(policy, *op, random_lazy_problem(random, policy, *op, rows(n, m, width, skew::hub), how, {}, t),
                     how);
    call.run(policy);
    EXPECT_LE(policy.meter().peak, to_size(allowed)) << call.description();
  }
}

TEST(scratch, holds_no_copy_of_narrow_ids) {
  constexpr std::int64_t n = 1'000'000;
  const operation& max = find_operation("max_float");
  ASSERT_EQ(max.id.size, 4U);
  random_source random("ids");
  for (const group_kind kind : {group_kind::index, group_kind::sorted_index}) {
    const cpu_backend policy = cpu_backend::custom(threads, run_in_order);
    staged_call call(policy, max, random_problem(random, max, rows(n, 100, 1, skew::uniform), kind), {kind});
    call.run(policy);
    EXPECT_LT(policy.meter().peak, to_size(n)) << call.description();
  }
}

// Fails each of the call's requests for memory in turn, and returns their number.
std::int64_t fail_each_request(const cpu_backend& policy, const operation& op, problem task, const phrasing& how,
                               bool includes_self) {
  task.old_use = {includes_self, !includes_self};
  task.old.assign(to_size(element_count(with_extent(task.input.extents, task.groups.axis, task.groups.count))), 42);
  staged_call call(policy, op, task, how);
  EXPECT_TRUE(matches_reference(call, policy));

  scratch_meter& meter = policy.meter();
  const std::int64_t requests = meter.requests;
  for (meter.failing_request = 0; meter.failing_request < requests; ++meter.failing_request) {
    meter.requests = 0;
    EXPECT_THROW(call.run(policy), std::bad_alloc) << call.description();
    EXPECT_TRUE(identical(call.outputs()[0], task.old)) << call.description();
    EXPECT_EQ(meter.in_use, 0U) << call.description();
  }
  return requests;
}

TEST(scratch, for_the_carries_of_very_wide_rows_is_an_id_an_item) {
  constexpr std::int64_t n = 200'000;
  constexpr std::int64_t width = 512;
  std::vector<float> row(width, 1);
  std::vector<float> out(2 * width);
  const cpu_backend policy = cpu_backend::custom(threads, run_in_order);
  raw_call call{{row.data(), {n, width}, {0, 1}}, {group_kind::size, {}}, {{out.data(), {2, width}, {width, 1}}}, {}};
  call.groups.size = n / 2;
  find_operation("sum_float").run(policy, call);
  EXPECT_EQ(out.back(), n / 2);
  EXPECT_LE(policy.meter().peak, to_size(8 * n + threads * 65'536));
}

TEST(scratch, that_runs_out_loses_neither_old_values_nor_memory) {
  const operation& mean = find_operation("mean_float");
  random_source random("failing");
  std::int64_t failures = 0;
  for (const outline& sizes : cpu_paths()) {
    for (const group_kind kind : {group_kind::index, group_kind::sorted_index, group_kind::lengths}) {
      const problem task = random_problem(random, mean, sizes, kind);
      const phrasing how{kind, random.chance(0.3)};
      failures += fail_each_request(cpu_backend::custom(threads, run_in_order), mean, task, how, random.chance(0.5));
    }
  }
  EXPECT_GT(failures, 0);
}

TEST(scratch, that_runs_out_for_expanded_items_loses_nothing) {
  const operation& op = find_operation("transformed_expanded_sum");
  const cpu_backend policy = cpu_backend::custom(threads, run_in_order);
  const phrasing how{group_kind::lengths};
  random_source random("expanded");
  const problem task = random_lazy_problem(random, policy, op, rows(20'000, 5, 3, skew::hub), how, {}, 0);
  EXPECT_GT(fail_each_request(policy, op, task, how, true), 1);
}

}  // namespace
}  // namespace strew_test
