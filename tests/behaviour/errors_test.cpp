// Bad input throws an error that names the cause, and a call that needs out's old values leaves them as they were.

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "strew/core/error.hpp"
#include "support/assertions.hpp"
#include "support/buffer.hpp"
#include "support/fixture.hpp"

namespace strew_test {
namespace {

using floats = std::vector<float>;
using longs = std::vector<std::int64_t>;

class errors : public policy_test {
 protected:
  // A call on dense arguments of the given shapes. If it must keep out's old values, it checks that it did.
  struct attempt {
    shape items;
    group_kind kind;
    longs entries;
    shape out;
    shape entries_shape = {length(entries)};
    raw_options with = {};
    std::string name = "sum_float";
    bool planned = false;
    std::int64_t size = 0;
    std::optional<std::int64_t> count = std::nullopt;

    void operator()() const {
      const floats old(to_size(element_count(out)), 42);
      const buffer<float> item_memory(where(), floats(to_size(element_count(items)), 1));
      const buffer<std::int64_t> entry_memory(where(), entries);
      const buffer<float> out_memory(where(), old);
      raw_call call{dense(item_memory.data(), items),
                    {kind, dense(entry_memory.data(), entries_shape)},
                    {dense(out_memory.data(), out)},
                    with};
      call.groups.size = size;
      call.groups.count = planned ? count.value_or(out[0]) : count;
      call.groups.planned = planned;
      try {
        find_operation(name).run(where(), call);
      } catch (const strew::error&) {
        if ((with.include_self || with.keep_empty) && where().stops_at_bad_ids()) {
          EXPECT_TRUE(out_memory.read() == old) << "the call changed out before it threw";
        }
        throw;
      }
    }
  };

  // Wherever groups are checked: in reduce with and without old values, in make_plan and in gather.
  static testing::AssertionResult is_refused(const attempt& call, std::int64_t position, const fragments& expected) {
    std::vector<attempt> variants(5, call);
    variants[1].with.include_self = true;
    variants[2].with.keep_empty = true;
    variants[3].name = "gather_float";
    std::swap(variants[3].items, variants[3].out);
    variants[4].planned = call.entries_shape.size() == 1;
    for (std::size_t k = 0; k < variants.size(); ++k) {
      testing::AssertionResult result = throws_index_error(variants[k], position, expected);
      if (!result) return result << " (variant " << k << ")";
    }
    return testing::AssertionSuccess();
  }

  static raw_options along(int dim) {
    raw_options with;
    with.dim = dim;
    return with;
  }
};

STREW_FOR_EACH_POLICY(errors);

TEST_P(errors, an_id_out_of_range) {
  EXPECT_TRUE(is_refused({{4}, group_kind::index, {0, 1, 9, 8}, {5}}, 2, {"index", "2", "9", "5"}));
  EXPECT_TRUE(is_refused({{4}, group_kind::index, {0, -3, 1, 8}, {5}}, 1, {"index", "1", "-3", "5"}));
  EXPECT_TRUE(is_refused({{4, 20}, group_kind::index, {0, 1, 2, 5}, {5, 20}}, 3, {"index", "3", "5"}));
  EXPECT_TRUE(is_refused({{4}, group_kind::sorted_index, {0, 1, 8, 9}, {5}}, 2, {"index", "2", "8", "5"}));
  EXPECT_TRUE(is_refused({{4}, group_kind::sorted_index, {-3, 1, 1, 1}, {5}}, 0, {"index", "-3", "5"}));
  EXPECT_TRUE(is_refused({{2}, group_kind::index, {0, 0}, {0}}, 0, {"index"}));
}

TEST_P(errors, an_id_that_would_pass_if_truncated) {
  for (const std::int64_t id : {(std::int64_t{1} << 32) + 1, std::numeric_limits<std::int64_t>::min(),
                                std::numeric_limits<std::int64_t>::max()}) {
    EXPECT_TRUE(is_refused({{3}, group_kind::index, {0, id, 1}, {5}}, 1, {std::to_string(id)}));
  }
}

TEST_P(errors, an_unsigned_id_is_reported_as_it_is) {
  const buffer<double> values(where(), std::vector<double>(5));
  const buffer<std::uint64_t> index(where(), {0, std::numeric_limits<std::uint64_t>::max()});
  const raw_call arguments{
      dense(values.data(), {2}), {group_kind::index, dense(index.data(), {2})}, {dense(values.data() + 2, {3})}, {}};
  const auto call = [&] { find_operation("sum_double").run(where(), arguments); };
  EXPECT_TRUE(throws_index_error(call, 1, {"18446744073709551615"}));
}

TEST_P(errors, the_first_of_many_bad_ids_in_a_large_call) {
  const std::int64_t n = 150'000 / where().slowdown();
  for (const std::int64_t m : {std::int64_t{10}, 4 * n}) {
    for (const std::int64_t position : {std::int64_t{0}, n / 2 + 1, n - 1}) {
      longs ids(to_size(n));
      for (std::int64_t i = 0; i < n; ++i) ids[to_size(i)] = i * m / n;
      for (std::int64_t i = position; i < n; i += 1000) ids[to_size(i)] = m + 7;
      for (const group_kind kind : {group_kind::index, group_kind::sorted_index}) {
        EXPECT_TRUE(is_refused({{n}, kind, ids, {m}}, position, {std::to_string(position), std::to_string(m + 7)}));
      }
    }
  }
}

TEST_P(errors, positions_in_a_batch_are_row_major) {
  EXPECT_TRUE(is_refused({{2, 3}, group_kind::index, {0, 1, 0, 1, 9, 9}, {2, 2}, {2, 3}}, 4, {"9"}));
  EXPECT_TRUE(is_refused({{3, 2}, group_kind::index, {0, 0, 1, 8, 9, 1}, {2, 2}, {3, 2}, along(0)}, 3, {"8"}));
  EXPECT_TRUE(is_refused({{2, 3}, group_kind::offsets, {0, 1, 3, 0, 2, 1}, {2, 2}, {2, 3}}, 5, {"offsets"}));
}

TEST_P(errors, a_sorted_index_that_decreases) {
  EXPECT_TRUE(is_refused({{5}, group_kind::sorted_index, {0, 7, 6, 8, 4}, {9}}, 2, {"index", "2", "6", "7"}));

  attempt skipping{{4}, group_kind::sorted_index, {0, 1, -1, 1}, {2}};
  skipping.with.skip_out_of_range = true;
  EXPECT_TRUE(is_refused(skipping, 2, {"index", "-1"}));
}

TEST_P(errors, sorted_ids_without_any_group) {
  EXPECT_TRUE(throws_index_error(attempt{{2}, group_kind::sorted_index, {0, -1}, {0}}, 0, {"out of range"}));
}

TEST_P(errors, a_decrease_is_found_between_any_two_pieces_of_work) {
  const std::int64_t n = 70'000;
  for (std::int64_t position = 256; position < n; position *= 2 * where().slowdown()) {
    longs ids(to_size(position), 2);
    ids.resize(to_size(n), 1);
    EXPECT_TRUE(is_refused({{n}, group_kind::sorted_index, ids, {3}}, position, {std::to_string(position)}));
  }
}

TEST_P(errors, bad_offsets) {
  EXPECT_TRUE(is_refused({{8}, group_kind::offsets, {0, 6, 5, 8}, {3}}, 2, {"offsets", "2", "5", "6"}));
  EXPECT_TRUE(is_refused({{8}, group_kind::offsets, {-4, 0, 5, 8}, {3}}, 0, {"offsets", "-4"}));
  EXPECT_TRUE(is_refused({{8, 20}, group_kind::starts, {0, 6, 5}, {3, 20}}, 2, {"starts", "2", "5", "6"}));
  EXPECT_TRUE(is_refused({{8}, group_kind::starts, {-4, 0, 5}, {3}}, 0, {"starts", "-4"}));
}

TEST_P(errors, offsets_past_the_items) {
  EXPECT_TRUE(is_refused({{8}, group_kind::offsets, {0, 5, 6, 9}, {3}}, 3, {"offsets", "3", "9", "8"}));
  EXPECT_TRUE(is_refused({{8}, group_kind::starts, {0, 5, 9}, {3}}, 2, {"starts", "2", "9", "8"}));
  EXPECT_TRUE(is_refused({{8}, group_kind::offsets, {0, 1 << 30, 1 << 30, 1 << 30}, {3}}, 1, {"1073741824", "8"}));
}

TEST_P(errors, bad_offsets_in_a_large_call) {
  const std::int64_t m = 100'000 / where().slowdown();
  for (const std::int64_t position : {std::int64_t{2}, m / 2, m}) {
    longs offsets(to_size(m + 1));
    for (std::int64_t g = 0; g <= m; ++g) offsets[to_size(g)] = 2 * g;
    offsets[to_size(position)] -= 3;
    EXPECT_TRUE(is_refused({{2 * m}, group_kind::offsets, offsets, {m}}, position, {"offsets"}));
  }
}

TEST_P(errors, bad_lengths) {
  constexpr std::int64_t huge = std::numeric_limits<std::int64_t>::max();
  EXPECT_TRUE(is_refused({{8}, group_kind::lengths, {5, -4, 7}, {3}}, 1, {"lengths", "1", "-4"}));
  EXPECT_TRUE(is_refused({{8}, group_kind::lengths, {5, 6, 0}, {3}}, 1, {"lengths", "1", "8"}));
  EXPECT_TRUE(is_refused({{8}, group_kind::lengths, {5, 1, 0}, {3}}, 2, {"lengths", "6", "8"}));
  EXPECT_TRUE(is_refused({{8}, group_kind::lengths, {huge, huge, 10}, {3}}, 0, {"lengths"}));
}

TEST_P(errors, ids_that_do_not_fit_the_items) {
  EXPECT_TRUE(throws_shape_error(attempt{{7}, group_kind::index, longs(6), {3}}, {"index", "6", "7"}));
  EXPECT_TRUE(throws_shape_error(attempt{{7}, group_kind::index, longs(1), {3}}, {"index", "1", "7"}));
  EXPECT_TRUE(throws_shape_error(attempt{{5, 7}, group_kind::index, longs(28), {5, 3}, {4, 7}}, {"index", "4", "5"}));
  EXPECT_TRUE(throws_shape_error(attempt{{7}, group_kind::index, longs(7), {3}, {7, 1}}, {"index"}));
}

TEST_P(errors, the_wrong_number_of_offsets) {
  EXPECT_TRUE(throws_shape_error(attempt{{7}, group_kind::offsets, longs(0), {0}}, {"offsets"}));
  EXPECT_TRUE(throws_shape_error(attempt{{7}, group_kind::offsets, longs(5), {5}}, {"offsets", "5"}));
  EXPECT_TRUE(throws_shape_error(attempt{{7}, group_kind::starts, longs(6), {5}}, {"starts", "5", "6"}));
  EXPECT_TRUE(throws_shape_error(attempt{{0}, group_kind::lengths, longs(4), {5}}, {"lengths", "4", "5"}));
}

TEST_P(errors, an_output_that_does_not_fit_the_items) {
  EXPECT_TRUE(throws_shape_error(attempt{{7, 4}, group_kind::index, longs(7), {3, 5}}, {"out", "4", "5"}));
  EXPECT_TRUE(throws_shape_error(attempt{{7, 4}, group_kind::index, longs(7), {3, 1}}, {"out", "4", "1"}));
  EXPECT_TRUE(throws_shape_error(attempt{{7, 4}, group_kind::index, longs(7), {3}}, {"out"}));
  EXPECT_TRUE(throws_shape_error(attempt{{7}, group_kind::index, longs(7), {3, 4}}, {"out"}));
  EXPECT_TRUE(throws_shape_error(attempt{{3, 4}, group_kind::index, longs(7), {7, 5}, {7}, {}, "gather_float"},
                                 {"out", "4", "5"}));
}

TEST_P(errors, a_dim_that_is_no_axis) {
  for (const int dim : {2, -3, 100}) {
    const attempt call{{7, 7}, group_kind::index, longs(7), {7, 7}, {7}, along(dim)};
    EXPECT_TRUE(throws_shape_error(call, {"dim", std::to_string(dim)}));
  }
  EXPECT_TRUE(
      throws_shape_error(attempt{{2, 2, 2}, group_kind::index, longs(4), {2, 2, 2}, {2, 2}, along(2)}, {"dim"}));
}

TEST_P(errors, a_stated_count_that_is_not_outs) {
  attempt call{{6}, group_kind::index, longs(6), {4}};
  call.count = 5;
  EXPECT_TRUE(throws_shape_error(call, {"4", "5"}));
  call.count = -5;
  EXPECT_TRUE(throws_shape_error(call, {"-5"}));
}

TEST_P(errors, a_size_that_does_not_divide_the_items) {
  attempt call{{8}, group_kind::size, {}, {4}};
  for (const std::int64_t size : longs{3, 0, -2, (std::int64_t{1} << 62) + 2}) {
    call.size = size;
    EXPECT_TRUE(throws_shape_error(call, {"size", std::to_string(size)}));
  }
}

TEST_P(errors, a_plan_for_other_extents) {
  attempt call{{7}, group_kind::index, longs(6), {4}};
  call.planned = true;
  EXPECT_TRUE(throws_shape_error(call, {"6", "7"}));
  call.items = {6};
  call.count = 5;
  EXPECT_TRUE(throws_shape_error(call, {"4", "5"}));
}

}  // namespace
}  // namespace strew_test
