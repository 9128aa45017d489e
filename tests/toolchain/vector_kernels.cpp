// Reaches each kind of vector code, on memory that is not aligned, and compares with a plain loop.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <vector>

#include <strew/strew.hpp>

namespace {

int failures = 0;

// Item i has the value (i + column) % 16 in each column, which 4 bits hold exactly. Two items go to each group.
struct problem {
  std::size_t n;
  std::size_t width;
  std::size_t spacing;  // Of the groups that have items

  std::vector<float> values = std::vector<float>(1 + n * width);
  std::vector<std::int64_t> ids = std::vector<std::int64_t>(1 + n);

  problem(std::size_t items, std::size_t columns, std::size_t apart) : n(items), width(columns), spacing(apart) {
    for (std::size_t i = 0; i < n; ++i) {
      ids[1 + i] = static_cast<std::int64_t>(i / 2 * spacing);
      for (std::size_t c = 0; c < width; ++c) values[1 + i * width + c] = static_cast<float>((i + c) % 16);
    }
  }

  auto items() const { return strew::view(values.data() + 1, {n, width}); }

  template <class Items>
  void check(const char* name, const Items& same_items) const {
    const std::size_t m = n / 2 * spacing;
    std::vector<float> expected(1 + m * width);
    for (std::size_t k = 0; k < n * width; ++k) {
      expected[1 + static_cast<std::size_t>(ids[1 + k / width]) * width + k % width] += values[1 + k];
    }
    std::vector<float> out(expected.size(), -1);
    out[0] = 0;
    strew::segment_coo(strew::par, same_items, strew::view(ids.data() + 1, {n}),
                       strew::view(out.data() + 1, {m, width}));
    if (out == expected) return;
    std::printf("wrong sums of %s at width %zu\n", name, width);
    ++failures;
  }
};

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): that fails the test too
  for (const std::size_t width : {1U, 4U, 7U, 16U, 100U}) {
    const problem small(1000, width, 1);
    small.check("an array", small.items());
  }
  const problem streamed(1000, 33, 600);
  streamed.check("an array into a large output", streamed.items());

  for (const std::size_t width : {16U, 18U, 134U}) {
    const problem bags(1000, width, 3);
    std::vector<int> rows(bags.n);
    for (std::size_t i = 0; i < bags.n; ++i) rows[i] = static_cast<int>(i % 16);
    const auto columns = static_cast<std::int64_t>(width);
    std::vector<std::uint8_t> table(16 * static_cast<std::size_t>(strew::quantized4_row_bytes(columns)));
    strew::quantize4(strew::view(bags.values.data() + 1, {16, width}), table);
    bags.check("a quantised table", strew::gathered(strew::quantized4(table, 16, columns), rows));
  }
  return failures;
}
