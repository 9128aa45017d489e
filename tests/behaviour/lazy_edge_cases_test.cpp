// Stated answers for lazy items.

#include <cmath>
#include <cstdint>

#include "behaviour/lazy_call.hpp"

namespace strew_test {
namespace {

using std::int32_t, std::int64_t, std::uint8_t;

class lazy_edge_cases : public lazy_call_test {
 protected:
  static raw_items quantized(const reals& row, int64_t width) {
    raw_items table{array<uint8_t>({1, length(row)}, row)};
    table.width = width;
    return table;
  }
};

STREW_FOR_EACH_POLICY(lazy_edge_cases);

TEST_P(lazy_edge_cases, a_bag_leaves_out_the_ids_past_its_offsets) {
  const raw_groups bag = by(group_kind::offsets, {0, 2});
  const reals table{2, 6, 40};
  const reals ids{1, 0, 2};
  EXPECT_TRUE(attempt("bag_sum", {gathered(array<float>({3, 1}, table), array<int64_t>(ids))}, bag, {1, 1}).gives({8}));
  EXPECT_TRUE(attempt("bag_mean_half", {gathered(array<strew::half>({3, 1}, table), array<int32_t>(ids))}, bag, {1, 1})
                  .gives({4}));
}

TEST_P(lazy_edge_cases, padding_is_neither_read_nor_counted) {
  const raw_items items =
      gathered(array<strew::half>({2, std::nan(""), 6}), array<int32_t>({0, 1, 2, 1, 1, 1, 2}), /*padding=*/1);
  const attempt mean("bag_mean_half", {items}, by(group_kind::lengths, {3, 2, 2}), {3});
  EXPECT_TRUE(mean.with(&raw_options::keep_empty).gives({4, attempt::old, 6}));
  EXPECT_TRUE(mean.gives({4, 0, 6}));
}

TEST_P(lazy_edge_cases, a_long_bag_of_only_padding_is_empty) {
  const int64_t n = 40'000 / where().slowdown();
  for (const int64_t width : {1, 20}) {
    const raw_items items = gathered(filled<float>({2, width}, 3), filled<int64_t>({n}, -1), /*padding=*/-1);
    const raw_groups in_one{group_kind::sorted_index, filled<int32_t>({n}, 0)};
    for (const attempt& sum : {attempt("bag_sum", {items}, by(group_kind::starts, {0}), {1, width}),
                               attempt("sparse_segment_sum", {items}, in_one, {1, width})}) {
      EXPECT_TRUE(sum.with(&raw_options::keep_empty).gives(reals(to_size(width), attempt::old)));
      EXPECT_TRUE(sum.gives(reals(to_size(width), 0)));
    }
  }
}

TEST_P(lazy_edge_cases, a_group_that_loses_all_its_items_gets_the_value_for_empty_ones) {
  const raw_items rows = gathered(array<float>({-5, -7}), array<int64_t>({0, 9, 1, 9}), /*padding=*/9);
  const raw_items differences = transformed({rows, expanded(array<float>({-8}), by(group_kind::index, {0, 0, 0, 0}))});
  EXPECT_TRUE(attempt("transformed_pair_max_or_minus_one", {differences}, by(group_kind::index, {2, 0, 2, 0}), {3})
                  .gives({-1, -1, 3}));
}

TEST_P(lazy_edge_cases, a_half_bag_accumulates_in_float) {
  const raw_items items = gathered(array<strew::half>({60000}), array<int32_t>({0, 0}));
  EXPECT_TRUE(attempt("bag_mean_half", {items}, by(group_kind::starts, {0}), {1}).gives({60000}));
}

TEST_P(lazy_edge_cases, mean_divides_by_the_count_and_weighted_mean_by_the_weights) {
  const raw_view values = array<float>({2, 6, 5, 7});
  const raw_view weights = array<float>({3, 1, 2, -2});
  const raw_items rows = gathered(values, array<int64_t>({0, 1, 2, 3}));
  EXPECT_TRUE(attempt("weighted_scatter_mean", {weighted({values}, weights)}, by(group_kind::index, {0, 0, 1, 1}), {3})
                  .gives({6, -2, 0}));
  EXPECT_TRUE(attempt("weighted_bag_weighted_mean", {weighted(rows, weights)}, by(group_kind::lengths, {2, 2, 0}), {3})
                  .gives({3, 0, 0}));
}

TEST_P(lazy_edge_cases, weighted_sqrt_n_divides_by_the_norm_of_each_set_of_weights) {
  const raw_items rows = gathered(array<float>({10, 20}), array<int64_t>({0, 1}));
  raw_groups plan = by(group_kind::index, {0, 0});
  plan.count = 1;
  const raw_items items = weighted(rows, array<double>({3, 2}, {3, 4, 0, -2, 0, 0}));
  EXPECT_TRUE(attempt("weighted_scatter_weighted_sqrt_n", {items}, plan, {3, 1}).gives({22, -20, 0}));
}

// The bytes are torch's for the row [-1, 0, 1, 2].
TEST_P(lazy_edge_cases, quantised_rows_are_laid_out_as_in_torch) {
  const raw_items bytes = quantized({0x00, 0x55, 0xaa, 0xff, 0xc1, 0xc0, 0x40, 0x3c, 0x00, 0x00, 0x80, 0xbf}, 4);
  const attempt by_bytes("bag_sqrt_n_quantized8", {{array<std::uint16_t>({0}), {bytes}}}, by(group_kind::lengths, {1}),
                         {1, 4});
  by_bytes();
  for (int64_t column = 0; column < 4; ++column) {
    EXPECT_NEAR(by_bytes.out()[column].real(), static_cast<double>(column - 1), 1e-6);
  }

  constexpr double step = 0x1.998p-3;  // 0.2 as a half
  const raw_items nibbles = quantized({0x50, 0xfa, 0x66, 0x32, 0x00, 0xbc}, 4);
  const raw_items items = weighted({array<int32_t>({0}), {nibbles}}, array<float>({1}));
  EXPECT_TRUE(attempt("weighted_bag_sum_quantized4", {items}, by(group_kind::lengths, {1}), {1, 4})
                  .gives({-1, 5 * step - 1, 10 * step - 1, 15 * step - 1}));
}

TEST_P(lazy_edge_cases, dot_of_items_of_rank_1_is_their_product) {
  const raw_view table = array<float>({2, 3, std::nan("")});
  const raw_items a = gathered(table, array<int64_t>({0, 1, 1, 0}));
  const raw_items b = gathered(table, array<int64_t>({1, 1, 2, 0}), /*padding=*/2);
  const attempt dot("dot_float", {a, b}, {}, {4});
  EXPECT_TRUE(dot.with(&raw_options::include_self).with(&raw_options::keep_empty).gives({6, 9, 0, 4}));
}

// A vector that ends with the row takes some columns again.
TEST_P(lazy_edge_cases, dot_counts_an_infinite_column_once) {
  for (const int64_t width : {3, 5, 9, 17, 33}) {
    reals row(to_size(width), 1);
    row[to_size(width - 2)] = INFINITY;
    const raw_items items = gathered(array<float>({1, width}, row), array<int64_t>({0}));
    EXPECT_TRUE(attempt("dot_float", {items, items}, {}, {1}).gives({INFINITY}));
  }
}

}  // namespace
}  // namespace strew_test
