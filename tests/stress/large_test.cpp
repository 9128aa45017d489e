// More than 2^32 items, and more than 2^31 elements under 32-bit ids, on each of the CPU's paths. Nearly all values and
// ids are 0, and the others stand where a position or an offset of 32 bits would miss them.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cpu/backend.hpp"
#include "stress/support/zero_pages.hpp"
#include "strew/strew.hpp"
#include "support/assertions.hpp"

namespace strew_test::stress {
namespace {

using std::int32_t, std::int64_t, std::int8_t;
using longs = std::vector<int64_t>;
using strew::half;

constexpr int64_t two_to_the_31 = int64_t{1} << 31;
constexpr int64_t two_to_the_32 = int64_t{1} << 32;

void run(const char* name, const raw_call& call) { find_operation(name).run(cpu_backend::par(), call); }

// The last three items are group 1, the two before them are group 2 unless the ids are sorted, and all others group 0.
class more_than_2_to_the_32_items : public testing::Test {
 protected:
  static constexpr int64_t n = two_to_the_32 + 10;

  raw_groups index(group_kind kind, bool planned = false) {
    ids[n - 1] = ids[n - 2] = ids[n - 3] = 1;
    if (kind == group_kind::index) ids[n - 4] = ids[n - 5] = 2;
    return {kind, dense(ids.data(), {n}), 0, 3, planned};
  }

  static longs counts(const raw_groups& groups) {
    float item = 0;
    longs out(3);
    run("count_float", {{&item, {n}, {0}}, groups, {dense(out.data(), {3})}, {}});
    return out;
  }

  static longs winners(const raw_groups& groups) {
    const zero_pages<half> items(n);
    items[two_to_the_31 + 1] = half(1);
    items[two_to_the_32 + 1] = items[two_to_the_32 + 2] = items[n - 2] = half(2);
    std::vector<half> largest(3);
    longs positions(3);
    run("argmax_half",
        {dense(items.data(), {n}), groups, {dense(largest.data(), {3}), dense(positions.data(), {3})}, {}});
    return positions;
  }

  zero_pages<int32_t> ids{n};
};

TEST_F(more_than_2_to_the_32_items, unsorted_are_counted) {
  EXPECT_EQ(counts(index(group_kind::index)), (longs{n - 5, 3, 2}));
}

TEST_F(more_than_2_to_the_32_items, unsorted_have_positions) {
  EXPECT_EQ(winners(index(group_kind::index)), (longs{two_to_the_32 + 1, n - 2, n - 5}));
}

TEST_F(more_than_2_to_the_32_items, sorted_have_positions) {
  EXPECT_EQ(winners(index(group_kind::sorted_index)), (longs{two_to_the_32 + 1, n - 2, n}));
}

TEST_F(more_than_2_to_the_32_items, in_a_plan_are_counted) {
  EXPECT_EQ(counts(index(group_kind::sorted_index, true)), (longs{n - 3, 3, 0}));
}

TEST_F(more_than_2_to_the_32_items, may_have_lengths_of_32_bits) {
  int32_t lengths[] = {INT32_MAX, INT32_MAX, 12};
  EXPECT_EQ(winners({group_kind::lengths, dense(lengths, {3})}), (longs{0, two_to_the_31 + 1, two_to_the_32 + 1}));
}

TEST_F(more_than_2_to_the_32_items, have_a_bad_id_named) {
  const raw_groups groups = index(group_kind::index);
  ids[two_to_the_32 + 3] = -9;
  EXPECT_TRUE(throws_index_error([&] { counts(groups); }, two_to_the_32 + 3, {"4294967299", "-9"}));
}

TEST_F(more_than_2_to_the_32_items, need_positions_of_64_bits) {
  int8_t item = 0;
  int8_t largest[3];
  std::uint32_t positions[3];
  const raw_call call{{&item, {n}, {0}}, index(group_kind::index), {dense(largest, {3}), dense(positions, {3})}, {}};
  EXPECT_TRUE(throws_shape_error([&] { run("argmax_int8", call); }, {"4294967295", "4294967306"}));
}

// Takes 4 GiB.
TEST_F(more_than_2_to_the_32_items, are_gathered) {
  const zero_pages<int8_t> out(n);
  const auto expect_runs = [&](const auto& groups, int8_t first, int8_t last) {
    const int8_t table[] = {first, last};
    strew::gather(strew::par, table, groups, strew::view(out.data(), {n}));
    for (int64_t i = 0; i < n - 3; i += i < n - 5000 ? 4093 : 1) ASSERT_EQ(out[i], first) << i;
    for (int64_t i = n - 3; i < n; ++i) ASSERT_EQ(out[i], last) << i;
  };
  index(group_kind::sorted_index);
  expect_runs(strew::by_index(strew::view(ids.data(), {n})), 1, 2);
  expect_runs(strew::make_plan(strew::par, strew::by_offsets(longs{0, n - 3, n})), 3, 4);
}

TEST_F(more_than_2_to_the_32_items, leave_the_last_of_each_id_in_place) {
  const zero_pages<int8_t> items(n);
  items[n - 6] = 5;
  items[n - 1] = 6;
  items[n - 4] = 7;
  index(group_kind::index);
  std::vector<int8_t> out(4, 9);
  strew::index_put(strew::par, strew::view(items.data(), {n}), strew::view(ids.data(), {n}), out);
  EXPECT_EQ(out, (std::vector<int8_t>{5, 6, 7, 9}));
}

// With this many groups the items are partitioned, which takes 8 GiB, and twice that for 2^32 of them.
TEST(more_than_2_to_the_31_items, in_buckets_are_counted) {
  constexpr int64_t n = two_to_the_31 + 10;
  constexpr int32_t m = 1 << 23;
  const zero_pages<int32_t> ids(n);
  ids[n - 1] = ids[n - 2] = ids[7] = m - 1;
  float item = 0;
  longs out(m);
  run("count_float", {{&item, {n}, {0}}, {group_kind::index, dense(ids.data(), {n})}, {dense(out.data(), {m})}, {}});
  longs expected(m);
  expected.front() = n - 3;
  expected.back() = 3;
  EXPECT_TRUE(out == expected);
}

// Arrays of over 2^32 elements, of which the rows `far` and `farther` start beyond 2^31 and 2^32.
class rows_beyond_32_bits : public testing::Test {
 protected:
  static constexpr int64_t width = 256;
  static constexpr int32_t far = two_to_the_31 / width + 1;
  static constexpr int32_t farther = two_to_the_32 / width + 1;
  static constexpr int64_t rows = farther + 1;

  template <class T>
  static void expect_row(const T* array, int64_t row, float value) {
    for (int64_t j = 0; j < width; ++j) ASSERT_EQ(static_cast<float>(array[row * width + j]), value) << "row " << row;
  }

  template <class T>
  static zero_pages<T> with_far_rows() {
    zero_pages<T> array(rows * width);
    std::fill_n(&array[far * width], width, static_cast<T>(3));
    std::fill_n(&array[farther * width], width, static_cast<T>(5));
    return array;
  }

  int32_t ids[2] = {far, farther};
};

TEST_F(rows_beyond_32_bits, are_gathered) {
  const auto table = with_far_rows<half>();
  std::vector<float> out(2 * width);
  run("gather_half_to_float",
      {dense(table.data(), {rows, width}), {group_kind::index, dense(ids, {2})}, {dense(out.data(), {2, width})}, {}});
  expect_row(out.data(), 0, 3);
  expect_row(out.data(), 1, 5);
}

TEST_F(rows_beyond_32_bits, are_looked_up_for_a_bag) {
  const auto table = with_far_rows<half>();
  std::vector<half> out(width);
  const raw_items lookups{dense(ids, {2}), {{dense(table.data(), {rows, width})}}};
  run("bag_mean_half", {{}, {group_kind::size, {}, 2}, {dense(out.data(), {1, width})}, {}, {lookups}});
  expect_row(out.data(), 0, 4);
}

TEST_F(rows_beyond_32_bits, are_written_by_every_kind_of_index) {
  for (const group_kind kind : {group_kind::index, group_kind::sorted_index}) {
    for (const bool planned : {false, true}) {
      const zero_pages<float> out(rows * width);
      std::vector<float> items(2 * width, 3);
      raw_call call{dense(items.data(), {2, width}),
                    {kind, dense(ids, {2}), 0, rows, planned},
                    {dense(out.data(), {rows, width})},
                    {}};
      call.options.keep_empty = true;
      run("max_float", call);
      for (const int32_t row : {1, far, farther}) expect_row(out.data(), row, row == 1 ? 0 : 3);
    }
  }
}

TEST_F(rows_beyond_32_bits, are_read_through_an_unsorted_plan) {
  const auto items = with_far_rows<float>();
  const zero_pages<int32_t> index(rows);
  index[far] = 2;
  index[farther] = 1;
  std::vector<float> out(3 * width);
  run("max_float", {dense(items.data(), {rows, width}),
                    {group_kind::index, dense(index.data(), {rows}), 0, 3, true},
                    {dense(out.data(), {3, width})},
                    {}});
  expect_row(out.data(), 0, 0);
  expect_row(out.data(), 1, 5);
  expect_row(out.data(), 2, 3);
}

}  // namespace
}  // namespace strew_test::stress
