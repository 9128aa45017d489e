// Every operation against the reference, on seeded random problems. The policies take turns.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "support/assertions.hpp"
#include "support/generators.hpp"
#include "support/seeded_test.hpp"

namespace strew_test {
namespace {

class properties : public seeded_test<operation> {
 protected:
  static const operation& op() { return *GetParam(); }

  testing::AssertionResult agrees(const outline& sizes, const phrasing& how) {
    problem task = random_problem(random, op(), sizes, how.kind);
    if (takes_ids(how.kind) && random.chance(0.15)) pad(random, task.groups, op().id);
    maybe_use_old_values(random, op(), task);
    if (op().narrows && random.chance(0.5)) add_outliers(random, task);
    const backend& where = next_policy();
    staged_call call(where, op(), std::move(task), how);
    return matches_reference(call, where);
  }

  // Dense arguments in most cases, since those take the tuned kernels.
  phrasing mostly_dense(group_kind kind) {
    phrasing how = random_phrasing(random, kind);
    if (random.chance(0.6)) how.input_layout = how.groups_layout = how.out_layout = layout::dense;
    how.expands_groups = false;
    return how;
  }

  // Once by unsorted ids and once by a sorted kind of groups.
  void expect_agreement(outline sizes) {
    const group_kind sorted = random.one_of({group_kind::sorted_index, group_kind::sorted_index, group_kind::offsets,
                                             group_kind::offsets, group_kind::starts, group_kind::lengths});
    for (const group_kind kind : {group_kind::index, sorted}) {
      sizes.drops_items = random.chance(0.3);
      EXPECT_TRUE(agrees(sizes, mostly_dense(kind)));
    }
  }

  // From mostly empty groups to long ones, with about `values` in the larger of the items and the output. Takes one in
  // `step` of the shapes, from a random start.
  void expect_agreement_at_every_density(std::int64_t values, std::int64_t step) {
    std::vector<outline> shapes;
    for (const double items_per_group : {0.1, 1.0, 3.0, 10.0, 1000.0}) {
      for (const std::int64_t width : {1, 2, 4, 16}) {
        const double most_rows = static_cast<double>(values) / static_cast<double>(width);
        const double m = std::ceil(most_rows / std::max(items_per_group, 1.0));
        shapes.push_back(rows(std::llround(m * items_per_group), std::llround(m), width,
                              random.chance(0.7) ? skew::uniform : skew::power_law));
      }
    }
    step = std::min(step, length(shapes));
    for (std::int64_t k = random.between(0, step - 1); k < length(shapes); k += step) {
      expect_agreement(shapes[to_size(k)]);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, properties, testing::ValuesIn(operations()),
                         [](const auto& test) { return test.param->name; });

TEST_P(properties, any_shape_layout_and_options) {
  for (std::int64_t trial = 0; trial < scaled(300); ++trial) {
    phrasing how = random_phrasing(random, random.chance(0.3) ? group_kind::index : random.one_of(group_kinds));
    // A factor that is repeated along a group would overflow.
    if (op().expected.values != sample::factors && random.chance(0.1)) {
      how.input_layout = random.one_of({layout::broadcast_rows, layout::broadcast_columns});
    }
    ASSERT_TRUE(agrees(small_outline(random, op().id), how)) << "in trial " << trial;
  }
}

TEST_P(properties, every_width) {
  const std::int64_t step = slowdown();
  for (std::int64_t width = 1; width <= 300; width += width < 70 ? step : 23 * step) {
    expect_agreement(rows(40, 7, width, skew::power_law));
  }
  // Whole blocks of vectors and odd rests, in runs that are shorter and longer than a tile.
  for (const std::int64_t width : {40, 56, 72, 100, 120, 128, 136, 256, 300}) {
    expect_agreement(rows(scaled(100), 7, width, skew::hub));
  }
}

// These are large enough for several threads or blocks, and for each way of dividing the work between them.
class large_properties : public properties {};

std::vector<const operation*> operations_with_wide_ids() {
  std::vector<const operation*> all = operations();
  all.erase(std::remove_if(all.begin(), all.end(), [](const operation* op) { return op->id.size < 4; }), all.end());
  return all;
}

INSTANTIATE_TEST_SUITE_P(, large_properties, testing::ValuesIn(operations_with_wide_ids()),
                         [](const auto& test) { return test.param->name; });

TEST_P(large_properties, long_groups_are_cut_and_joined) {
  expect_agreement(rows(scaled(120'000), 50, 1, skew::hub));
  expect_agreement(rows(scaled(40'000), 1000, random.between(2, 7), skew::power_law));
  expect_agreement(rows(scaled(9000), random.between(1, 3), random.between(8, 20), skew::uniform));
  expect_agreement(rows(scaled(1500), 200, random.between(65, 90), skew::mostly_empty));
}

TEST_P(large_properties, every_density_in_small_calls) { expect_agreement_at_every_density(2000, slowdown()); }

// A step that is coprime to the number of widths reaches all of them.
TEST_P(large_properties, every_density) {
  const bool is_common = op().name == "sum_float" || op().name == "mean_float" || op().name == "max_float" ||
                         op().name == "argmax_float" || op().name == "gather_float";
  expect_agreement_at_every_density(scaled(100'000), (is_common ? 1 : 7) * slowdown());
}

TEST_P(large_properties, many_short_and_empty_groups) {
  expect_agreement(rows(scaled(50'000), scaled(70'000), random.between(1, 2), skew::uniform));
  expect_agreement(rows(scaled(3000), scaled(8000), random.between(16, 18), skew::power_law));
}

TEST_P(large_properties, more_states_than_a_cache_holds) {
  const std::int64_t states = scaled(4'400'000 / std::max<std::int64_t>(4, static_cast<std::int64_t>(op().input.size)));
  const std::int64_t width = random.one_of({1, 1, 3, 5, 17, 70});
  outline sizes = rows(scaled(std::max<std::int64_t>(150'000 / width, 6000)), states / width, width, skew::hub);
  sizes.drops_items = random.chance(0.3);
  EXPECT_TRUE(agrees(sizes, mostly_dense(group_kind::index)));
}

TEST_P(large_properties, batches) {
  const std::int64_t n = scaled(10'000);
  const std::int64_t many = scaled(4000);
  expect_agreement({{3, n, 4}, {3, n, 1}, 1, 100, skew::hub});
  expect_agreement({{many, 9, 3}, {random.one_of({std::int64_t{1}, many}), 9, 1}, 1, 4});
  expect_agreement({{n, 5}, {n, 5}, 0, 300, skew::power_law});
}

}  // namespace
}  // namespace strew_test
