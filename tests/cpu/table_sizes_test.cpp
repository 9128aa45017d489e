// Unsorted items are folded in different ways, by the size of the table of states and the number of items a group. This
// sweeps both, from inside any second-level cache to beyond it, and knows nothing of where the choices change.

#include <gtest/gtest.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "support/assertions.hpp"
#include "support/generators.hpp"

namespace strew_test {
namespace {

// Each of the four tests starts at another width, so that together they give every width to every shape.
void expect_agreement(const char* name, std::size_t turn) {
  constexpr double most_values = 4.5e6;
  const shape widths{1, 2, 4, 16};
  const operation& op = find_operation(name);
  random_source random(name);
  for (const std::int64_t states : {25'000, 100'000, 400'000, 1'400'000, 4'000'000}) {
    for (const double items_per_group : {0.1, 1.0, 3.0, 10.0}) {
      if (static_cast<double>(states) * items_per_group > most_values) continue;
      const std::int64_t width = widths[turn++ % widths.size()];
      const std::int64_t m = states / width;
      outline sizes = rows(std::llround(static_cast<double>(m) * items_per_group), m, width, skew::uniform);
      sizes.drops_items = random.chance(0.2);
      problem task = random_problem(random, op, sizes, group_kind::index);
      maybe_use_old_values(random, op, task);
      const backend& where = *random.one_of(backends());
      staged_call call(where, op, std::move(task), {group_kind::index});
      EXPECT_TRUE(matches_reference(call, where));
    }
    ++turn;
  }
}

TEST(table_sizes, of_sums) { expect_agreement("sum_float", 0); }
TEST(table_sizes, of_means) { expect_agreement("mean_float", 1); }
TEST(table_sizes, of_maxima) { expect_agreement("max_float", 2); }
TEST(table_sizes, of_maxima_with_positions) { expect_agreement("argmax_float", 3); }

}  // namespace
}  // namespace strew_test
