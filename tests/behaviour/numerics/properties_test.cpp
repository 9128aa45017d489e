// Every routine against the formulas, on seeded random exercises.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "behaviour/numerics/support/routine_test.hpp"
#include "support/assertions.hpp"

namespace strew_test::numerics {
namespace {

class numeric_properties : public routine_test {
 protected:
  testing::AssertionResult agrees(const outline& sizes, bool is_dense) {
    return agrees(sizes, random_wording(random, verb(), is_dense));
  }

  testing::AssertionResult agrees(const outline& sizes, const wording& how, terrain values = terrain::rough) {
    const backend& where = next_policy();
    return trial(where, verb(), random_exercise(random, verb(), sizes, how, values), how).is_right(where);
  }

  // More often for a routine with more kernels.
  void expect_agreement(outline sizes) {
    for (const feature groups : {on_index, on_sorted_index, on_runs, on_plans}) {
      sizes.drops_items = random.chance(0.3);
      if (!verb().has(groups)) continue;
      EXPECT_TRUE(agrees(sizes, random.chance(0.8)));
    }
  }
};

STREW_FOR_ROUTINES(numeric_properties, true);

TEST_P(numeric_properties, any_shape_layout_and_options) {
  for (std::int64_t attempt = 0; attempt < scaled(200); ++attempt) {
    const outline sizes = small_outline(random, element_type_of<std::int64_t>());
    ASSERT_TRUE(agrees(sizes, random.chance(0.3))) << "in attempt " << attempt;
  }
}

TEST_P(numeric_properties, extreme_magnitudes_offsets_and_masks) {
  for (std::int64_t attempt = 0; attempt < scaled(60); ++attempt) {
    const std::int64_t width = random.one_of({1, 1, 3, 4, 8, 19});
    const bool is_long = attempt % 20 == 19;
    const outline sizes = rows(is_long ? scaled(5000) : 60, random.one_of({2, 20}), width, skew::power_law);
    ASSERT_TRUE(agrees(sizes, random_wording(random, verb(), true), terrain::extreme)) << "in attempt " << attempt;
  }
}

TEST_P(numeric_properties, every_width) {
  for (const std::int64_t width : {1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 24, 33, 64, 100, 130, 256}) {
    expect_agreement(rows(scaled(120), 7, width, skew::hub));
  }
  for (const std::int64_t width : {1, 4, 19}) expect_agreement({{scaled(400), 3, width}, {scaled(400), 1, 1}, 0, 20});
}

// These are large enough for several threads or blocks, and for each way of dividing the work between them.
TEST_P(numeric_properties, long_groups_are_cut_and_joined) {
  expect_agreement(rows(scaled(50'000), 50, 1, skew::hub));
  expect_agreement(rows(scaled(15'000), 1000, random.between(2, 7), skew::power_law));
  expect_agreement(rows(scaled(9000), 2, random.between(8, 12), skew::uniform));
  expect_agreement({{2, scaled(600), 67}, {2, scaled(600), 1}, 1, 20, skew::hub});
}

TEST_P(numeric_properties, many_short_and_empty_groups) {
  EXPECT_TRUE(agrees(rows(scaled(20'000), scaled(30'000), 1, skew::power_law), true));
  EXPECT_TRUE(agrees(rows(scaled(2000), scaled(verb().has(on_index) ? 12'000 : 1000), 17, skew::hub), true));
}

TEST_P(numeric_properties, same_bits_under_every_policy_and_at_any_alignment) {
  for (const outline& sizes : {rows(scaled(50'000), 30, 1, skew::hub), rows(scaled(4000), 4, 19, skew::hub)}) {
    wording how = random_wording(random, verb(), true);
    how.any_order = false;
    const exercise task = random_exercise(random, verb(), sizes, how, terrain::smooth);
    trial aligned(*backends()[0], verb(), task, how);
    aligned.run(*backends()[0]);
    const std::vector<tensor<number>> expected = aligned.outputs();

    how.input_layout = how.groups_layout = how.out_layout = how.upstream_layout = how.other_layout = layout::misaligned;
    trial misaligned(*backends()[0], verb(), task, how);
    for (const backend* policy : backends()) {
      misaligned.run(*policy);
      const std::vector<tensor<number>> actual = misaligned.outputs();
      for (std::size_t k = 0; k < actual.size(); ++k) {
        EXPECT_TRUE(identical(actual[k], expected[k].values))
            << misaligned.description() << " under " << policy->name();
      }
    }
  }
}

// On sorted groups, these read each stretch of items a second time while it is in cache.
class second_reads : public numeric_properties {};

STREW_FOR_ROUTINES(second_reads, each.verb != pass::reduce && !each.has(gathers) && !each.has(weighs) &&
                                     each.has(on_runs | on_sorted_index | on_plans));

TEST_P(second_reads, of_a_hub_among_many_groups) {
  for (const std::int64_t width : {1, 4, 16, 40}) {
    outline sizes = rows(scaled(width < 16 ? 20'000 : 6500), scaled(1000), width, skew::hub);
    sizes.drops_items = random.chance(0.5);
    wording how = random_wording(random, verb(), true);
    while (how.kind == group_kind::index && !how.planned) how = random_wording(random, verb(), true);
    EXPECT_TRUE(agrees(sizes, how));
  }
}

// More threads have more groups in flight, which must not decide how tiny lines that lie side by side are folded.
TEST_P(second_reads, of_tiny_lines_have_the_same_bits_under_every_policy) {
  wording how;
  how.kind = verb().has(on_runs) ? group_kind::offsets : group_kind::sorted_index;
  how.states_count = true;
  for (const std::int64_t m : {10, 100}) {
    if (m == 100 && verb().has(on_sorted_index)) how.kind = group_kind::sorted_index;
    how.planned = !verb().takes(how.kind, false);
    const outline sizes{{6, scaled(700)}, {6, scaled(700)}, 0, m, skew::hub};
    trial call(*backends()[0], verb(), random_exercise(random, verb(), sizes, how, terrain::smooth), how);
    ASSERT_TRUE(call.is_right(*backends()[0]));
    const std::vector<number> expected = call.outputs()[0].values;
    for (const backend* policy : backends()) {
      call.run(*policy);
      EXPECT_TRUE(identical(call.outputs()[0], expected)) << call.description() << " under " << policy->name();
    }
  }
}

class finite_differences : public routine_test {
 protected:
  // By central differences of the plain forward loops, which know nothing of any derivative.
  static double slope(exercise& task, double& parameter) {
    constexpr double step = 0x1p-20;
    const double centre = parameter;
    parameter = centre + step;
    const long double above = loss(verb(), task);
    parameter = centre - step;
    const long double below = loss(verb(), task);
    parameter = centre;
    return static_cast<double>((above - below) / (2 * step));
  }
};

STREW_FOR_ROUTINES(finite_differences, each.is_backward() && each.result.size >= sizeof(float));

TEST_P(finite_differences, agree_with_every_element_of_every_gradient) {
  const double tolerance = verb().result.size == sizeof(double) ? 1e-7 : 1e-4;
  std::int64_t nonzero = 0;
  for (std::int64_t attempt = 0; attempt < scaled(24); ++attempt) {
    outline sizes = random.one_of({rows(14, 4, 1, skew::uniform), rows(9, 5, 9, skew::power_law),
                                   outline{{8, 2, 3}, {8, 1, 1}, 0, 2}, outline{{2, 7, 2}, {2, 7, 1}, 1, 3}});
    sizes.drops_items = random.chance(0.3);
    const wording how = random_wording(random, verb(), true);
    exercise task = random_exercise(random, verb(), sizes, how, terrain::smooth);
    const backend& where = next_policy();
    trial call(where, verb(), task, how);
    call.run(where);

    const std::vector<tensor<number>> gradients = call.outputs();
    const std::vector<tensor<double>*> inputs = parameters(verb(), task);
    ASSERT_EQ(gradients.size(), inputs.size());
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      for (std::int64_t i = 0; i < length(inputs[k]->values); ++i) {
        const double expected = slope(task, (*inputs[k])[i]);
        ASSERT_NEAR(gradients[k][i].real(), expected, tolerance * (1 + std::abs(expected)))
            << call.description() << ": element " << i << " of gradient " << k;
        nonzero += expected != 0 ? 1 : 0;
      }
    }
  }
  EXPECT_GT(nonzero, 20);
}

}  // namespace
}  // namespace strew_test::numerics
