// Bits depend on the data, the shapes and the kind of groups; never on the run, the policy or the addresses.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/assertions.hpp"
#include "support/fixture.hpp"
#include "support/generators.hpp"

namespace strew_test {
namespace {

class reproducibility : public policy_test {
 protected:
  static std::vector<outline> outlines() {
    const std::int64_t scale = where().slowdown();
    return {rows(300, 5, 1, skew::uniform),          rows(60'000 / scale, 30, 1, skew::hub),
            rows(20'000 / scale, 200, 3, skew::hub), rows(12'000 / scale, 9, 6, skew::power_law),
            rows(6000 / scale, 4, 19, skew::hub),    rows(2000 / scale, 3, 70, skew::hub)};
  }

  static problem sensitive_problem(const outline& sizes, group_kind kind) {
    random_source random("reproducibility");
    problem task = random_problem(random, sum(), sizes, kind);
    make_order_sensitive(random, task);
    return task;
  }

  static tensor<number> result(const backend& policy, const problem& task, const phrasing& how) {
    staged_call call(policy, sum(), task, how);
    call.run(policy);
    return call.outputs()[0];
  }

  template <class T>
  static tensor<T> transposed(const tensor<T>& matrix) {
    tensor<T> flipped{{matrix.extents[1], matrix.extents[0]}, {}};
    for (const std::int64_t offset : element_offsets(flipped.extents, {1, matrix.extents[1]}))
      flipped.values.push_back(matrix[offset]);
    return flipped;
  }

  static problem transposed(problem task) {
    task.input = transposed(task.input);
    task.groups.ids = transposed(task.groups.ids);
    task.groups.axis = 1;
    return task;
  }

  static const operation& sum() { return find_operation("sum_float"); }
};

STREW_FOR_EACH_POLICY(reproducibility);

// A plan adds in the items' order, where a GPU would otherwise add narrow rows exactly.
TEST_P(reproducibility, the_data_of_these_tests_shows_a_change_of_order) {
  for (const outline& sizes : outlines()) {
    const problem task = sensitive_problem(sizes, group_kind::index);
    problem reordered = task;
    std::vector<number>& values = reordered.input.values;
    std::vector<std::int64_t>& ids = reordered.groups.ids.values;
    std::rotate(values.begin(), values.begin() + 101 * sizes.extents[1], values.end());
    std::rotate(ids.begin(), ids.begin() + 101, ids.end());
    const phrasing planned{group_kind::index, true};
    EXPECT_FALSE(identical(result(where(), reordered, planned), result(where(), task, planned).values));
  }
}

TEST_P(reproducibility, same_bits_under_every_policy) {
  for (const outline& sizes : outlines()) {
    for (const group_kind kind : {group_kind::index, group_kind::sorted_index, group_kind::offsets}) {
      const problem task = sensitive_problem(sizes, kind);
      for (const bool planned : {false, true}) {
        EXPECT_TRUE(
            identical(result(where(), task, {kind, planned}), result(*backends()[0], task, {kind, planned}).values))
            << to_string(sizes.extents) << ", " << name_of(kind) << ", planned " << planned;
      }
    }
  }
}

// Of all strides, only the order of the items' axes in memory may matter, and then as if the call had named them so.
TEST_P(reproducibility, column_major_items_give_the_bits_of_row_major_ones) {
  for (const outline& sizes : outlines()) {
    for (const group_kind kind : {group_kind::index, group_kind::sorted_index, group_kind::offsets}) {
      const problem task = sensitive_problem(sizes, kind);
      phrasing how{kind};
      how.input_layout = layout::transposed;
      const tensor<number> expected = where().follows_strides() ? transposed(result(where(), transposed(task), {kind}))
                                                                : result(where(), task, {kind});
      EXPECT_TRUE(identical(result(where(), task, how), expected.values))
          << to_string(sizes.extents) << ", " << name_of(kind);
    }
  }
}

TEST_P(reproducibility, same_bits_at_any_alignment_and_strides) {
  for (const outline& sizes : outlines()) {
    for (const group_kind kind : {group_kind::index, group_kind::sorted_index, group_kind::offsets}) {
      const problem task = sensitive_problem(sizes, kind);
      phrasing how{kind};
      const std::vector<number> expected = result(where(), task, how).values;
      for (const layout style : writable_layouts) {
        how.groups_layout = how.out_layout = style;
        how.input_layout = style == layout::transposed ? layout::dense : style;
        EXPECT_TRUE(identical(result(where(), task, how), expected))
            << to_string(sizes.extents) << ", " << name_of(kind) << ", " << name_of(style);
      }
    }
  }
}

}  // namespace
}  // namespace strew_test
