// The paths for small work: rows that are stored along runs, batches that are one list of runs, and sums by columns.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cpu/policies.hpp"
#include "support/assertions.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

using longs = std::vector<std::int64_t>;

// Offsets of `m` groups within `n` items: even ones, or else a hub among many that are empty.
longs random_offsets(random_source& random, std::int64_t m, std::int64_t n) {
  const bool has_hub = random.chance(0.3);
  longs offsets(to_size(m + 1));
  for (std::int64_t& offset : offsets) offset = has_hub && random.chance(0.9) ? n / 8 : random.between(0, n);
  std::sort(offsets.begin(), offsets.end());
  return offsets;
}

TEST(narrow_gathers_by_offsets, write_rows_of_every_size_and_nothing_between_them) {
  random_source random("repeat");
  const cpu_backend threads = cpu_backend::custom(5, run_shuffled);
  for (std::int64_t width = 1; width <= 66; ++width) {
    for (const std::int64_t n : {1, 7, 900, 150'000}) {
      if (n > 900 && width != 4 && width != 12) continue;
      const std::int64_t m = random.between(1, random.chance(0.5) ? 2 * n : 5);
      const std::int64_t pitch = width + (random.chance(0.3) ? 3 : 0);
      const longs offsets = random_offsets(random, m, n);
      std::vector<std::uint8_t> table(to_size(m * width));
      for (std::size_t k = 0; k < table.size(); ++k) table[k] = static_cast<std::uint8_t>(1 + k % 251);

      std::vector<std::uint8_t> out(to_size((n + 8) * pitch), 255);
      std::vector<std::uint8_t> expected = out;
      for (std::int64_t i = 0; i < n; ++i) std::fill_n(expected.begin() + i * pitch, width, std::uint8_t{0});
      for (std::int64_t g = 0; g < m; ++g) {
        for (std::int64_t i = offsets[to_size(g)]; i < offsets[to_size(g + 1)]; ++i)
          std::copy_n(table.begin() + g * width, width, expected.begin() + i * pitch);
      }
      strew::gather_csr(any_policy(threads), strew::view(table, {m, width}), offsets,
                        strew::view(out.data(), {n, width}, {pitch, 1}));
      ASSERT_TRUE(out == expected) << n << " rows of " << width << " bytes from " << m;
    }
  }
}

TEST(short_batches, have_the_bits_of_one_long_batch) {
  constexpr std::int64_t batches = 40;
  constexpr std::int64_t n = 60;
  constexpr std::int64_t m = 5;
  constexpr std::int64_t width = 19;
  random_source random("short");
  const cpu_backend where = cpu_backend::seq();
  std::vector<float> items(batches * n * width);
  for (float& item : items) item = 1 / static_cast<float>(random.between(1, 1000));
  longs ids;
  longs flat_ids;
  for (std::int64_t b = 0; b < batches; ++b) {
    longs line(n);
    for (std::int64_t& id : line) id = random.between(b % 2, m - 1) / 2 * 2;
    std::sort(line.begin(), line.end());
    ids.insert(ids.end(), line.begin(), line.end());
    for (const std::int64_t id : line) flat_ids.push_back(b * m + id);
  }
  std::vector<float> whole(batches * m * width);
  strew::segment_coo(any_policy(where), strew::view(items, {batches * n, width}), flat_ids,
                     strew::view(whole, {batches * m, width}));
  std::vector<float> out(whole.size(), -1);
  const auto by_batches = [&] {
    strew::segment_coo(any_policy(where), strew::view(items, {batches, n, width}), strew::view(ids, {batches, n}),
                       strew::view(out, {batches, m, width}));
  };
  by_batches();
  EXPECT_EQ(out, whole);

  ids.back() = m;
  EXPECT_TRUE(throws_index_error(by_batches, batches * n - 1, {"5"}));
}

TEST(dot_by_columns, adds_all_panels_of_all_tiles) {
  const cpu_backend where = cpu_backend::seq();
  constexpr std::int64_t n = 530;
  for (const std::int64_t width : {2, 4, 5, 7, 8, 257}) {
    std::vector<float> values(to_size(n * width));
    std::vector<float> expected(n);
    for (std::size_t k = 0; k < values.size(); ++k) {
      values[k] = static_cast<float>(k % 7);
      expected[k % n] += values[k] * values[k];
    }
    const auto columns = strew::view(values, {n, width}, {1, n});
    std::vector<float> out(n, -1);
    strew::dot(any_policy(where), columns, columns, out);
    EXPECT_EQ(out, expected) << width << " columns";
  }
}

}  // namespace
}  // namespace strew_test
