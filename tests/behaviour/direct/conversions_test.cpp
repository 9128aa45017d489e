// Conversions between offsets, lengths and sorted ids, and group_count.

#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

// A function template cannot be passed as an argument; this can.
#define STREW_CALLABLE(function) [](const auto&... arguments) { function(arguments...); }

const auto offsets_from_lengths = STREW_CALLABLE(strew::offsets_from_lengths);
const auto lengths_from_offsets = STREW_CALLABLE(strew::lengths_from_offsets);
const auto offsets_from_ids = STREW_CALLABLE(strew::offsets_from_sorted_index);
const auto lengths_from_ids = STREW_CALLABLE(strew::lengths_from_sorted_index);
const auto ids_from_offsets = STREW_CALLABLE(strew::sorted_index_from_offsets);
const auto ids_from_lengths = STREW_CALLABLE(strew::sorted_index_from_lengths);

class conversions : public direct_test {
 protected:
  // `in` is a matrix of `batches` rows, and the result has `size` entries in each.
  template <class Out = std::int64_t, class Conversion, class In>
  static std::vector<Out> convert(Conversion conversion, const std::vector<In>& in, std::int64_t size,
                                  std::int64_t batches = 1) {
    const auto from = place(in);
    const auto to = place(std::vector<Out>(to_size(batches * size), 77));
    const shape from_extents = batches == 1 ? shape{length(in)} : shape{batches, length(in) / batches};
    const shape to_extents = batches == 1 ? shape{size} : shape{batches, size};
    run([&](auto p) { conversion(p, from.view(from_extents), to.view(to_extents)); });
    return to.read();
  }

  template <class Out = std::int64_t, class Conversion>
  static std::function<void()> converting(Conversion conversion, const longs& in, std::int64_t size) {
    return [=] { convert<Out>(conversion, in, size); };
  }

  static void expect_all_six(const longs& lengths, const longs& offsets, const longs& ids, std::int64_t batches = 1) {
    const std::int64_t m = length(lengths) / batches;
    const std::int64_t n = length(ids) / batches;
    EXPECT_EQ(convert(offsets_from_lengths, lengths, m + 1, batches), offsets);
    EXPECT_EQ(convert(lengths_from_offsets, offsets, m, batches), lengths);
    EXPECT_EQ(convert(offsets_from_ids, ids, m + 1, batches), offsets);
    EXPECT_EQ(convert(lengths_from_ids, ids, m, batches), lengths);
    EXPECT_EQ(convert(ids_from_offsets, offsets, n, batches), ids);
    EXPECT_EQ(convert(ids_from_lengths, lengths, n, batches), ids);
  }

  template <class Id>
  static std::int64_t group_count(const std::vector<Id>& ids, std::int64_t batches = 1) {
    const auto index = place(ids);
    std::int64_t count = -99;
    run([&](auto p) { count = strew::group_count(p, index.view({batches, length(ids) / batches})); });
    return count;
  }
};

STREW_FOR_EACH_POLICY(conversions);

TEST_P(conversions, with_empty_groups_at_both_ends) { expect_all_six({0, 2, 0, 1, 0}, {0, 0, 2, 2, 3, 3}, {1, 1, 3}); }

TEST_P(conversions, without_items_or_groups) {
  expect_all_six({0, 0}, {0, 0, 0}, {});
  expect_all_six({}, {0}, {});
}

TEST_P(conversions, in_batches) { expect_all_six({2, 1, 0, 3}, {0, 2, 3, 0, 0, 3}, {0, 0, 1, 1, 1, 1}, 2); }

TEST_P(conversions, of_many_skewed_groups) {
  random_source random("conversions");
  longs lengths(to_size(70'000 / where().slowdown()));
  for (std::int64_t& size : lengths) size = random.chance(0.0005) ? 5000 : random.one_of({0, 0, 1, 3});
  longs offsets(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
  longs ids;
  for (std::int64_t g = 0; g < length(lengths); ++g) ids.insert(ids.end(), to_size(lengths[to_size(g)]), g);
  expect_all_six(lengths, offsets, ids);
}

TEST_P(conversions, between_integer_types) {
  EXPECT_EQ(convert<int>(offsets_from_lengths, std::vector<std::uint8_t>{200, 200}, 3), (ints{0, 200, 400}));
  EXPECT_EQ(convert<std::uint8_t>(offsets_from_lengths, longs{200, 55}, 3), (std::vector<std::uint8_t>{0, 200, 255}));
}

TEST_P(conversions, offsets_may_start_late_where_only_lengths_are_wanted) {
  EXPECT_EQ(convert(lengths_from_offsets, longs{1, 3, 3, 4}, 3), (longs{2, 0, 1}));
}

TEST_P(conversions, refuse_bad_entries) {
  EXPECT_TRUE(throws_index_error(converting(offsets_from_lengths, {2, -4, 1}, 4), 1, {"lengths", "-4"}));
  EXPECT_TRUE(throws_index_error(converting(lengths_from_offsets, {0, 6, 5}, 2), 2, {"offsets", "5"}));
  EXPECT_TRUE(throws_index_error(converting(offsets_from_ids, {0, 2, 1}, 4), 2, {"index"}));
  EXPECT_TRUE(throws_index_error(converting(lengths_from_ids, {0, 7, 7}, 5), 1, {"index", "7", "5"}));
}

TEST_P(conversions, ids_need_groups_that_cover_the_items) {
  EXPECT_TRUE(throws_index_error(converting(ids_from_offsets, {1, 3, 5}, 5), 0, {"offsets"}));
  EXPECT_TRUE(throws_index_error(converting(ids_from_offsets, {0, 3, 4}, 5), 2, {"offsets", "4", "5"}));
  EXPECT_TRUE(throws_index_error(converting(ids_from_offsets, {0, 3, 6}, 5), 2, {"offsets", "6", "5"}));
  EXPECT_TRUE(throws_index_error(converting(ids_from_lengths, {3, 1}, 5), 1, {"lengths", "5"}));
}

TEST_P(conversions, refuse_an_output_of_the_wrong_length) {
  EXPECT_TRUE(throws_shape_error(converting(offsets_from_lengths, {1, 1, 1}, 3), {"3"}));
  EXPECT_TRUE(throws_shape_error(converting(lengths_from_offsets, {0, 1, 2}, 3), {"3"}));
  EXPECT_TRUE(throws_shape_error(converting(offsets_from_ids, {}, 0), {"out", "offset"}));
}

TEST_P(conversions, refuse_a_result_that_does_not_fit) {
  EXPECT_THROW(converting<std::uint8_t>(offsets_from_lengths, {200, 56}, 3)(), strew::error);
  EXPECT_THROW(converting<std::uint8_t>(lengths_from_ids, longs(256, 0), 1)(), strew::error);
  EXPECT_THROW(converting<std::uint8_t>(ids_from_lengths, longs(257, 1), 257)(), strew::error);
  EXPECT_THROW(converting(offsets_from_lengths, {INT64_MAX, 1}, 3)(), strew::error);
}

TEST_P(conversions, group_count_is_the_largest_id_plus_one) {
  EXPECT_EQ(group_count(longs{}), 0);
  EXPECT_EQ(group_count(longs{3, 9, -1, 0}), 10);
  EXPECT_EQ(group_count(longs{3, 1, 2, 6}, 2), 7);
  EXPECT_EQ(group_count(longs{-5, -7}), 0);
  EXPECT_EQ(group_count(std::vector<std::uint8_t>{255}), 256);
  for (const std::size_t position : {0U, 131'071U, 199'999U}) {
    longs ids(200'000, 4);
    ids[position] = std::int64_t{1} << 40;
    EXPECT_EQ(group_count(ids), ids[position] + 1);
  }
}

TEST_P(conversions, group_count_refuses_to_overflow) { EXPECT_THROW(group_count(longs{INT64_MAX}), strew::error); }

}  // namespace
}  // namespace strew_test
