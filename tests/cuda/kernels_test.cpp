// Shapes that strain the kernels' own limits: the grid, the tree of carries, and the atomics.

#include <cstdint>

#include "support/assertions.hpp"
#include "support/fixture.hpp"
#include "support/generators.hpp"

namespace strew_test {
namespace {

class kernels : public policy_test {
 protected:
  void expect_agreement(const char* name, const outline& sizes, const phrasing& how) {
    const operation& op = find_operation(name);
    problem task = random_problem(random, op, sizes, how.kind);
    maybe_use_old_values(random, op, task);
    staged_call call(where(), op, std::move(task), how);
    EXPECT_TRUE(matches_reference(call, where()));
  }

  random_source random{testing::UnitTest::GetInstance()->current_test_info()->name()};
};

STREW_FOR_EACH_POLICY(kernels);

TEST_P(kernels, more_columns_than_a_grid_has_rows) {
  for (const char* name : {"sum_float", "gather_float"}) {
    expect_agreement(name, rows(3, 2, 66'000, skew::uniform), {group_kind::index});
  }
}

TEST_P(kernels, a_group_across_three_levels_of_carries) {
  expect_agreement("mean_float", rows(80'000, 40, 8, skew::hub), {group_kind::offsets});
  expect_agreement("argmax_float", rows(160'000, 40, 5, skew::hub), {group_kind::sorted_index});
}

TEST_P(kernels, chunks_of_several_tiles_of_packs) {
  expect_agreement("sum_float", rows(130'000, 9'000, 5, skew::power_law), {group_kind::offsets});
}

// Each size of the carries' tree, from one chunk to a last node with one child, at widths of packs and of none.
TEST_P(kernels, every_shape_of_the_carries_tree) {
  for (const std::int64_t chunks : {1, 2, 3, 8, 9, 16, 17, 32, 257}) {
    for (const std::int64_t width : {8, 9, 67}) {
      for (const skew spread : {skew::uniform, skew::hub})
        expect_agreement("mean_float", rows(4 * chunks - 3, 2, width, spread), {group_kind::offsets});
    }
    expect_agreement("mean_float", rows(60 * chunks - 3, 2, 7, skew::hub), {group_kind::sorted_index});
  }
}

TEST_P(kernels, lengths_across_three_levels_of_tiles) {
  expect_agreement("sum_float", rows(1000, 270'000, 1, skew::mostly_empty), {group_kind::lengths});
}

TEST_P(kernels, atomics_with_hot_and_cold_ids) {
  phrasing how{group_kind::index};
  how.any_order = true;
  for (const char* name : {"sum_float", "mean_half", "sum_int32", "max_float", "argmin_float", "last_int64"}) {
    for (const skew spread : {skew::hub, skew::power_law}) {
      for (const std::int64_t width : {1, 4, 7}) expect_agreement(name, rows(1500, 60, width, spread), how);
    }
  }
}

TEST_P(kernels, the_first_zero_wins_across_lanes_chunks_and_atomics) {
  constexpr std::int64_t n = 5000;
  for (const std::int64_t width : {1, 3, 12}) {
    for (const double zero : {0.0, -0.0}) {
      problem task{tensor<number>::filled({n, width}, -zero), {tensor<std::int64_t>::filled({n, 1}, 0), 0, 1}, {}, {}};
      std::fill_n(task.input.values.begin(), 38 * width, -1);
      std::fill_n(task.input.values.begin() + 37 * width, width, zero);
      for (const group_kind kind : {group_kind::index, group_kind::offsets}) {
        staged_call call(where(), find_operation("max_float"), task, {kind});
        call.run(where());
        EXPECT_TRUE(identical(call.outputs()[0], std::vector<number>(to_size(width), zero))) << call.description();
      }
    }
  }
}

}  // namespace
}  // namespace strew_test
