// row_sum under reduce and dot. The values are small integers, so that every sum is exact.

#include <cstdint>
#include <utility>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

class row_sums : public direct_test {
 protected:
  static constexpr std::int64_t rows = 5;
  static constexpr std::int64_t items = 21;

  floats draw(std::int64_t count) {
    floats values(to_size(count));
    for (float& value : values) value = static_cast<float>(random_.between(-3, 3));
    return values;
  }

  // Row 0 is padding.
  static ints table_ids() {
    ints ids;
    for (int i = 0; i < items; ++i) ids.push_back(i * 7 % static_cast<int>(rows));
    return ids;
  }

  static float total(const floats& values, std::int64_t first, std::int64_t count, std::int64_t step = 1) {
    float sum = 0;
    for (std::int64_t k = 0; k < count; ++k) sum += values[to_size(first + k * step)];
    return sum;
  }

  // The sums of looked-up rows, times `factors`.
  static auto scaled(const strew::view<float>& table, const buffer<int>& ids, const strew::view<float>& factors) {
    const auto sums = strew::row_sum(strew::gathered(table, strew::padded(ids.view(), 0)));
    return strew::transformed(std::multiplies<>{}, sums, factors);
  }

 private:
  random_source random_{"row_sum"};
};

STREW_FOR_EACH_POLICY(row_sums);

TEST_P(row_sums, fill_the_columns_of_a_reduction_or_broadcast_along_them) {
  const ints ids = table_ids();
  const longs offsets{0, 4, 4, items};
  const auto placed_ids = place(ids);
  const auto placed_offsets = place(offsets);
  for (const std::int64_t heads : {1, 3, 6, 13}) {
    for (const std::int64_t terms : {0, 3, 5, 8, 19, 2100}) {
      for (const std::int64_t width : {1, 12}) {
        const std::int64_t step = terms == 5 && width == 1 ? 2 : 1;
        const std::int64_t pitch = (terms + 4) * step;
        const floats table = draw(rows * heads * pitch);
        const floats factors = draw(items * heads * width);
        floats expected(to_size(3 * heads * width));
        for (std::int64_t i = 0; i < items; ++i) {
          for (std::int64_t k = 0; ids[to_size(i)] != 0 && k < heads * width; ++k) {
            const float sum = total(table, (ids[to_size(i)] * heads + k / width) * pitch, terms, step);
            expected[to_size((i < 4 ? 0 : 2) * heads * width + k)] += sum * factors[to_size(i * heads * width + k)];
          }
        }
        const auto placed_table = place(table);
        const auto placed_factors = place(factors);
        const strew::view<float> strided(placed_table.data(), {rows, heads, 1, terms}, {heads * pitch, pitch, 0, step});
        const auto products = scaled(strided, placed_ids, placed_factors.view({items, heads, width}));
        const floats found = result(floats(expected.size(), 9), [&](const auto& p, const auto& out) {
          strew::reduce(p, products, strew::by_offsets(placed_offsets.view()), out.view({3, heads, width}));
        });
        EXPECT_EQ(found, expected) << heads << " heads, " << terms << " terms, width " << width;
      }
    }
  }
}

TEST_P(row_sums, nest_under_dot) {
  for (const std::int64_t outer : {1, 9}) {
    for (const auto& extents : {std::pair{1, 12}, std::pair{4, 12}, std::pair{11, 12}, std::pair{3, 1}}) {
      const std::int64_t middle = extents.first;
      const std::int64_t inner = extents.second;
      const floats values = draw(items * outer * middle * inner);
      const floats factors = draw(items * outer);
      floats expected(items);
      for (std::int64_t k = 0; k < items * outer; ++k)
        expected[to_size(k / outer)] += total(values, k * middle * inner, middle * inner) * factors[to_size(k)];
      const auto placed_values = place(values);
      const auto placed_factors = place(factors);
      const auto sums = strew::row_sum(strew::row_sum(placed_values.view({items, outer, middle, inner})));
      const floats found = result(floats(items, 9), [&](const auto& p, const auto& out) {
        strew::dot(p, sums, placed_factors.view({items, outer}), out.view());
      });
      EXPECT_EQ(found, expected) << outer << " by " << middle << " by " << inner;
    }
  }
}

TEST_P(row_sums, refuse_the_reduced_axis) {
  const auto table = place(floats(rows));
  const auto ids = place(table_ids());
  const auto factors = place(floats(items));
  const auto offsets = place(longs{0, items});
  const auto reduce = [&](const auto& p, const auto& out) {
    strew::reduce(p, scaled(table.view(), ids, factors.view()), strew::by_offsets(offsets.view()), out.view());
  };
  EXPECT_TRUE(throws_shape_error([&] { result({0}, reduce); }, {"row_sum", "rank 1"}));
}

}  // namespace
}  // namespace strew_test
