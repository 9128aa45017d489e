// Sizes beyond 32 bits. They take a while, and a little over 4 GiB.

#include <cstdint>
#include <vector>

#include "support/assertions.hpp"
#include "support/buffer.hpp"
#include "support/fixture.hpp"

namespace strew_test {
namespace {

class large : public policy_test {};

STREW_FOR_EACH_POLICY(large);

TEST_P(large, argmax_of_more_than_2_to_the_31_halves) {
  constexpr std::int64_t n = (1 << 24) + 1;
  constexpr std::int64_t width = 128;
  constexpr std::size_t row_bytes = width * sizeof(strew::half);
  constexpr std::size_t rows_at_once = 1 << 16;

  const auto memory = where().allocate(n * row_bytes);
  auto* const items = static_cast<strew::half*>(memory.get());
  const std::vector<strew::half> zeros(rows_at_once * width, strew::half(0));
  const std::vector<strew::half> sevens(width, strew::half(7));
  for (std::size_t row = 0; row + 1 < n; row += rows_at_once) {
    where().upload(items + row * width, zeros.data(), rows_at_once * row_bytes);
  }
  where().upload(items + (n - 1) * width, sevens.data(), row_bytes);

  std::vector<std::int32_t> ids(n);
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = static_cast<std::int32_t>(i % 3);
  const buffer<std::int32_t> index(where(), ids);

  const operation& argmax = find_operation("argmax_half");
  const placed_tensor values(where(), argmax.outs[0], {3, width}, layout::dense);
  const placed_tensor positions(where(), argmax.outs[1], {3, width}, layout::dense);
  argmax.run(where(), {{items, {n, width}, {width, 1}},
                       {group_kind::index, {index.data(), {n}, {1}}},
                       {values.view(), positions.view()},
                       {}});

  const auto three_rows = [](double a, double b, double c) {
    std::vector<number> rows;
    for (const double value : {a, b, c}) rows.insert(rows.end(), width, value);
    return rows;
  };
  EXPECT_TRUE(identical(values.read(), three_rows(0, 7, 0)));
  EXPECT_TRUE(identical(positions.read(), three_rows(0, 1 << 24, 2)));
}

TEST_P(large, a_count_beyond_32_bits) {
  constexpr std::int64_t n = (std::int64_t{1} << 32) + 1;
  const buffer<float> item(where(), {1});
  const buffer<std::int64_t> count(where(), {0});
  find_operation("count_float")
      .run(where(), {{item.data(), {n}, {0}}, {group_kind::size, {}, n}, {{count.data(), {1}, {1}}}, {}});
  EXPECT_EQ(count.read()[0], n);
}

}  // namespace
}  // namespace strew_test
