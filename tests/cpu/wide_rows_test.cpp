// Wide sorted rows are folded through a slot, and narrow ones in registers. A column has the same bits either way.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "strew/strew.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

template <class Reducer>
void expect_the_bits_of_narrow_rows(Reducer reducer) {
  constexpr std::int64_t width = 300;
  constexpr std::int64_t narrow = 16;
  random_source random("wide rows");
  std::vector<std::int64_t> offsets{0};
  while (offsets.back() * width * 4 < strew::detail::cpu::tuning::uncached_item_bytes)
    offsets.push_back(offsets.back() + random.between(0, 20));
  const std::int64_t n = offsets.back();
  const auto m = static_cast<std::int64_t>(offsets.size()) - 1;
  std::vector<float> items(static_cast<std::size_t>(n * width));
  for (float& item : items) item = static_cast<float>(random.fraction() * 8 - 4);

  const auto in_slices_of = [&](std::int64_t columns) {
    std::vector<float> out(static_cast<std::size_t>(m * width));
    for (std::int64_t next = 0; next < width; next += columns) {
      const std::int64_t first = std::min(next, width - columns);
      strew::reduce(strew::seq, strew::view(items.data() + first, {n, columns}, {width, 1}), strew::by_offsets(offsets),
                    strew::view(out.data() + first, {m, columns}, {width, 1}), reducer);
    }
    return out;
  };
  const std::vector<float> whole = in_slices_of(width);
  EXPECT_EQ(std::memcmp(whole.data(), in_slices_of(narrow).data(), whole.size() * sizeof(float)), 0);
}

TEST(wide_rows, sum_as_narrow_ones_do) { expect_the_bits_of_narrow_rows(strew::sum{}); }
TEST(wide_rows, take_exponentials_as_narrow_ones_do) { expect_the_bits_of_narrow_rows(strew::logsumexp{}); }

}  // namespace
}  // namespace strew_test
