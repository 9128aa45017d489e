// A sum of floats of any length keeps the promised accuracy, on every path.

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "cpu/backend.hpp"
#include "cpu/long_group.hpp"

namespace strew_test {
namespace {

// With enough threads to partition whole tables too.
std::vector<float> reduced(const char* name, const long_group& task, raw_call call) {
  const auto run = [&](const cpu_backend& policy) {
    std::vector<float> out(to_size(task.m * task.width));
    call.outs = {dense(out.data(), {task.m, task.width})};
    find_operation(name).run(policy, call);
    return out;
  };
  std::vector<float> alone = run(cpu_backend::seq());
  if (task.width > 8) {
    EXPECT_TRUE(run(cpu_backend::custom(64, run_shuffled)) == alone);
  }
  return alone;
}

void expect_accurate_sums(group_kind kind, bool planned = false) {
  for_each_long_group(kind, [&](long_group& task) {
    raw_call call{task.items(), task.groups(), {}, {}};
    call.groups.planned = planned;
    task.expect_in_each_column(reduced("sum_float", task, call), task.total());
    task.expect_in_each_column(reduced("mean_float", task, call), task.total() / static_cast<double>(task.size));
  });
}

TEST(long_sums, by_index) { expect_accurate_sums(group_kind::index); }
TEST(long_sums, by_sorted_index) { expect_accurate_sums(group_kind::sorted_index); }
TEST(long_sums, by_offsets) { expect_accurate_sums(group_kind::offsets); }
TEST(long_sums, by_a_plan) { expect_accurate_sums(group_kind::index, true); }

// Look-ups of two rows, which hold the first term and the later ones.
void expect_accurate_lookups(const char* name, group_kind kind, bool is_weighted) {
  for_each_long_group(kind, [&](long_group& task) {
    std::vector<float> table(to_size(2 * task.width), task.each.later);
    std::fill_n(table.begin() + task.width, task.width, task.each.first);
    std::vector<std::int64_t> ids(to_size(task.n));
    ids[to_size(task.first_position)] = 1;
    float weight = 1;
    raw_call call{{}, task.groups(), {}, {}};
    const std::vector<std::int64_t>& wide = takes_ids(kind) ? task.ids : task.offsets;
    std::vector<std::int32_t> entries(wide.begin(), wide.end());
    call.groups.entries.data = entries.data();
    const raw_items rows{dense(ids.data(), {task.n}), {{dense(table.data(), {2, task.width})}}};
    call.lazy = {is_weighted ? raw_items{{&weight, {task.n}, {0}}, {rows}} : rows};
    task.expect_in_each_column(reduced(name, task, call), task.total());
  });
}

TEST(long_sums, of_bags) { expect_accurate_lookups("bag_sum", group_kind::offsets, false); }
TEST(long_sums, of_messages) { expect_accurate_lookups("message_sum", group_kind::index, true); }

TEST(long_sums, of_complex_numbers) {
  long_group task{100'000, 5000, 2, group_kind::index, vanishing_terms};
  task.generate(0.9);
  std::vector<std::int32_t> ids(task.ids.begin(), task.ids.end());
  std::vector<float> out(to_size(2 * task.m));
  find_operation("sum_complex")
      .run(cpu_backend::par(), {dense(task.values.data(), {task.n}),
                                {group_kind::index, dense(ids.data(), {task.n})},
                                {dense(out.data(), {task.m})},
                                {}});
  task.expect_in_each_column(out, task.total());
}

TEST(long_sums, of_a_row_in_dot) {
  for (const std::int64_t stride : {1, 2}) {  // In vectors, and without.
    for (const std::int64_t width : {1024 * 8 + 3, 1'000'001}) {
      for (const terms each : {equal_terms, vanishing_terms}) {
        std::vector<float> row(to_size(width * stride), each.later);
        std::vector<float> ones(to_size(width), 1);
        row[0] = each.first;
        std::int64_t id = 0;
        float out = 0;
        raw_call call{{}, {}, {dense(&out, {1})}, {}};
        call.lazy = {{dense(&id, {1}), {{{row.data(), {1, width}, {0, stride}}}}},
                     {dense(&id, {1}), {{dense(ones.data(), {1, width})}}}};
        find_operation("dot_float").run(cpu_backend::par(), call);
        const double right = each.first + double{each.later} * static_cast<double>(width - 1);
        EXPECT_NEAR(out, right, sum_tolerance * right) << width << " with the stride " << stride;
      }
    }
  }
}

}  // namespace
}  // namespace strew_test
