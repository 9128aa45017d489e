// Sums whose weights vary along the columns, which have kernels of their own.

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/backend.hpp"
#include "cpu/policies.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

// Items are [n, heads, d], with `gap` elements after each head. Weights are [n or 1, heads or 1, d].
struct weighted_shape {
  std::int64_t heads, d, gap;
  bool varies_by_item, varies_by_head;
};

void expect_weighted_sums(random_source& random, const weighted_shape& size, const cpu_backend& where) {
  constexpr std::int64_t n = 400;
  constexpr std::int64_t m = 7;
  constexpr std::int64_t rows = 11;
  const std::int64_t heads = size.heads;
  const std::int64_t d = size.d;
  const std::int64_t pitch = d + size.gap;
  const shape weight_extents{size.varies_by_item ? n : 1, size.varies_by_head ? heads : 1, d};
  const auto small_numbers = [&](std::int64_t count) {
    std::vector<float> values(to_size(count));
    for (float& value : values) value = static_cast<float>(random.between(-9, 9));
    return values;
  };
  const std::vector<float> table = small_numbers(rows * heads * pitch);
  const std::vector<float> weights = small_numbers(weight_extents[0] * weight_extents[1] * d);
  const std::vector<float> old = small_numbers(m * heads * d);

  // One group is long, one is empty, and row 0 is padding.
  const std::vector<std::int64_t> offsets{0, 1, 4, 4, 300, 320, 390, n};
  std::vector<std::int64_t> ids(n);
  std::vector<std::int64_t> index(n);
  std::vector<float> expected = old;
  for (std::int64_t i = 0, g = 0; i < n; ++i) {
    while (i >= offsets[to_size(g + 1)]) ++g;
    index[to_size(i)] = g;
    const std::int64_t id = ids[to_size(i)] = random.between(0, rows - 1);
    for (std::int64_t k = 0; id != 0 && k < heads * d; ++k) {
      const std::int64_t weight_row = i % weight_extents[0] * weight_extents[1] + k / d % weight_extents[1];
      expected[to_size(g * heads * d + k)] +=
          table[to_size((id * heads + k / d) * pitch + k % d)] * weights[to_size(weight_row * d + k % d)];
    }
  }

  const auto items = strew::weighted(
      strew::gathered(strew::view(table.data(), {rows, heads, d}, {heads * pitch, pitch, 1}), strew::padded(ids, 0)),
      strew::view(weights, weight_extents));
  const auto sums = [&](const auto& groups) {
    std::vector<float> out = old;
    strew::reduce(any_policy(where), items, groups, strew::view(out, {m, heads, d}),
                  strew::options().dim(0).include_self());
    return out;
  };
  EXPECT_TRUE(sums(strew::by_offsets(offsets)) == expected);
  EXPECT_TRUE(sums(strew::by_index(index)) == expected);
}

TEST(element_weights, give_the_sums_of_a_plain_loop) {
  random_source random("element weights");
  for (const std::int64_t d : {2, 3, 4, 5, 7, 8, 9, 24, 64, 75}) {
    for (const weighted_shape& size : {weighted_shape{1, d, 0, true, true},
                                       {1, d, 3, false, true},
                                       {3, d, 0, true, true},
                                       {3, d, 1, true, true},
                                       {2, d, 0, true, false}}) {
      SCOPED_TRACE(testing::Message() << size.heads << " heads of " << d << " with gaps of " << size.gap);
      expect_weighted_sums(random, size, cpu_backend::seq());
      expect_weighted_sums(random, size, cpu_backend::threads(3));
    }
  }
}

}  // namespace
}  // namespace strew_test
