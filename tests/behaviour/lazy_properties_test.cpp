// Every lazy operation against the reference on the same items built eagerly. The policies take turns.

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "support/assertions.hpp"
#include "support/lazy_problem.hpp"
#include "support/seeded_test.hpp"

namespace strew_test {
namespace {

class lazy_properties : public seeded_test<operation> {
 protected:
  static const operation& op() { return *GetParam(); }

  // Dense arguments take the tuned kernels.
  testing::AssertionResult agrees(const outline& sizes, bool is_dense, bool drops_items, std::int64_t t) {
    phrasing how = random_lazy_phrasing(random, op());
    item_style style{writable_layouts, drops_items};
    style.layouts.resize(2 * writable_layouts.size(), layout::dense);
    if (is_dense) {
      style.layouts = {layout::dense};
      how.groups_layout = layout::dense;
      how.out_layout = random.one_of({layout::dense, layout::dense, layout::padded});
      how.expands_groups = false;
    }
    // A plan serves weights [t, n] only if it has rank 1.
    if (how.planned && (how.expands_groups || element_count(with_extent(sizes.id_extents, sizes.axis, 1)) != 1)) t = 0;
    if (how.planned && t > 0) how.dim = dim_style::from_the_front;

    const backend& where = next_policy();
    problem task = random_lazy_problem(random, where, op(), sizes, how, style, t);
    if (op().lazy->call != verb::dot) maybe_use_old_values(random, op(), task);
    staged_call call(where, op(), std::move(task), how);
    return matches_reference(call, where);
  }

  void expect_agreement(outline sizes, std::int64_t most_weight_sets = 3) {
    sizes.drops_items = random.chance(0.3);
    const bool is_dense = random.chance(0.7);
    const bool drops_items = random.chance(0.6);
    EXPECT_TRUE(agrees(sizes, is_dense, drops_items, random.between(0, most_weight_sets)));
  }
};

INSTANTIATE_TEST_SUITE_P(, lazy_properties, testing::ValuesIn(lazy_operations()),
                         [](const auto& test) { return test.param->name; });

TEST_P(lazy_properties, any_shape_layout_and_options) {
  for (std::int64_t trial = 0; trial < scaled(300); ++trial) {
    const outline sizes = small_outline(random, op().id);
    const bool is_dense = random.chance(0.3);
    const bool drops_items = random.chance(0.5);
    ASSERT_TRUE(agrees(sizes, is_dense, drops_items, random.between(0, 3))) << "in trial " << trial;
  }
}

TEST_P(lazy_properties, every_width) {
  const std::int64_t step = slowdown() | 1;
  for (std::int64_t width = 1; width <= 300; width += width < 140 ? step : 23 * step) {
    expect_agreement(rows(70, 7, width, skew::hub));  // Runs that are shorter and longer than a tile.
  }
  for (const std::int64_t width : {128, 256, 300, 520}) expect_agreement(rows(150, 7, width, skew::hub));
}

// Where they are dense, these have kernels of their own.
TEST_P(lazy_properties, rows_that_fill_a_block_of_vectors) {
  for (const std::int64_t width : {8, 16, 32, 64, 128})
    EXPECT_TRUE(agrees(rows(150, 7, width, skew::hub), true, true, 0)) << "at width " << width;
}

TEST_P(lazy_properties, heads_and_sets_of_weights) {
  for (const std::int64_t width : {1, 4, 8, 19, 64}) {
    const std::int64_t n = scaled(12'000 / (width + 8));
    const std::int64_t heads = random.between(2, 4);
    expect_agreement({{n, heads, width}, {n, 1, 1}, 0, random.between(2, 200), skew::hub});
    expect_agreement(rows(n, random.between(2, 200), width, skew::hub), 11);
  }
}

TEST_P(lazy_properties, long_groups_are_cut_and_joined) {
  expect_agreement(rows(scaled(40'000), 50, 1, skew::hub));
  expect_agreement(rows(scaled(15'000), 1000, random.between(2, 7), skew::power_law));
  expect_agreement(rows(scaled(9000), 2, random.between(8, 12), skew::uniform), 2);
  expect_agreement(rows(scaled(2400), 20, random.between(65, 90), skew::hub), 1);
}

TEST_P(lazy_properties, many_short_and_empty_groups) {
  for (const skew spread : {skew::uniform, skew::power_law, skew::hub}) {
    expect_agreement(rows(scaled(20'000), scaled(random.between(7000, 40'000)), 1, spread));
  }
  expect_agreement(rows(scaled(1500), scaled(4000), random.between(16, 18), skew::power_law));
}

// The items of unsorted groups are then partitioned.
TEST_P(lazy_properties, more_states_than_a_cache_holds) {
  const bool is_unsorted = op().lazy->groups == family::index && op().lazy->call != verb::dot;
  EXPECT_TRUE(agrees(rows(scaled(2000), scaled(is_unsorted ? 33'000 : 1000), 33, skew::hub), true, true, 0));
}

TEST_P(lazy_properties, same_bits_under_every_policy_and_at_any_alignment) {
  for (const outline& sizes : {rows(scaled(30'000), 30, 1, skew::hub), rows(scaled(6000), 4, 19, skew::hub)}) {
    phrasing how{random_kind(random, op().lazy->groups), op().lazy->groups == family::plans};
    const auto stage = [&](layout style) {
      random_source same_data = random;
      how.groups_layout = how.out_layout = style;
      const problem task = random_lazy_problem(same_data, *backends()[0], op(), sizes, how, {{style}, false, true}, 2);
      return staged_call(*backends()[0], op(), task, how);
    };
    staged_call aligned = stage(layout::dense);
    aligned.run(*backends()[0]);
    staged_call misaligned = stage(layout::misaligned);
    for (const backend* policy : backends()) {
      misaligned.run(*policy);
      EXPECT_TRUE(identical(misaligned.outputs()[0], aligned.outputs()[0].values))
          << misaligned.description() << " under " << policy->name();
    }
  }
}

}  // namespace
}  // namespace strew_test
