// Scratch is a few ids an item and a few states an output.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "behaviour/numerics/support/routine_test.hpp"
#include "cpu/backend.hpp"

namespace strew_test::numerics {
namespace {

class numeric_scratch : public routine_test {
 protected:
  static constexpr std::int64_t threads = 4;

  static std::int64_t peak(const exercise& task, const wording& how) {
    const cpu_backend policy = cpu_backend::custom(threads, run_in_order);
    trial(policy, verb(), task, how).run(policy);
    EXPECT_EQ(policy.meter().in_use, 0U);
    return static_cast<std::int64_t>(policy.meter().peak);
  }
};

STREW_FOR_ROUTINES(numeric_scratch, true);

TEST_P(numeric_scratch, holds_no_copy_of_the_items) {
  constexpr std::int64_t n = 6000;
  constexpr std::int64_t m = 4;
  constexpr std::int64_t width = 128;
  wording how = random_wording(random, verb(), true);
  how.spreads_ids = false;
  const exercise task = random_exercise(random, verb(), rows(n, m, width, skew::hub), how, terrain::smooth);

  const std::int64_t state_bytes = 32 * std::max<std::int64_t>(length(verb().formulas), 1);
  const std::int64_t allowed =
      6 * 8 * n + 4 * state_bytes * std::max<std::int64_t>(task.sets, 1) * m * width + threads * 65'536;
  ASSERT_LT(allowed, n * width * 2) << "the bound must rule out a copy of the rows, even of halves";
  EXPECT_LE(peak(task, how), allowed);
}

class softmax_scratch : public numeric_scratch {};

STREW_FOR_ROUTINES(softmax_scratch, each.is_softmax() && each.has(on_index));

TEST_P(softmax_scratch, follows_the_items_and_not_the_largest_id) {
  constexpr std::int64_t n = 6000;
  wording how;
  how.spreads_ids = true;
  const exercise task = random_exercise(random, verb(), rows(n, 5000, 1, skew::uniform), how, terrain::smooth);
  EXPECT_LE(peak(task, how), 12 * 8 * n + threads * 65'536);
}

class sparse_softmax_scratch : public numeric_scratch {
 protected:
  // Pairs of equal items, whose ids are so far apart.
  static exercise pairs(std::int64_t n, std::int64_t spacing) {
    exercise task;
    task.source = tensor<double>::filled({n, 1}, 3);
    task.upstream = {task.source};
    task.groups = {tensor<std::int64_t>::filled({n, 1}, 0), 0, n / 2 * spacing + 1};
    for (std::int64_t i = 0; i < n; ++i) task.groups.ids[i] = (i + 1) / 2 * spacing;
    return task;
  }
};

STREW_FOR_ROUTINES(sparse_softmax_scratch, each.name == "softmax_float");
#if STREW_TEST_SOME_OPERATIONS
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(sparse_softmax_scratch);
#endif

TEST_P(sparse_softmax_scratch, is_a_few_ids_an_item_for_an_index) {
  constexpr std::int64_t n = 100'001;
  for (const std::int64_t spacing : {3, 5, 32}) EXPECT_LE(peak(pairs(n, spacing), {}), 6 * 8 * n + threads * 65'536);
}

TEST_P(sparse_softmax_scratch, is_a_few_ids_an_item_for_a_plan) {
  wording how;
  how.planned = true;
  how.overwrites = in_place::over_input;
  const exercise task = pairs(3, 2'000'000'000);
  const cpu_backend policy = cpu_backend::custom(threads, run_in_order);
  trial call(policy, verb(), task, how);
  call.run(policy);
  EXPECT_EQ(call.outputs()[0].values, (std::vector<number>{1, 0.5, 0.5}));
  EXPECT_LE(policy.meter().peak, threads * 65'536U);
}

}  // namespace
}  // namespace strew_test::numerics
