// Calls that do not go one row-major batch at a time: tiny batches, interleaved lines, column-major arrays and local
// ids.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cpu/policies.hpp"
#include "support/assertions.hpp"
#include "support/generators.hpp"

namespace strew_test {
namespace {

const cpu_backend seq = cpu_backend::seq();
const cpu_backend crowd = cpu_backend::custom(7, run_shuffled);

std::vector<outline> sheet_shapes() {
  return {
      {{3000, 4}, {1, 4}, 1, 2},                      // Tiny batches that share their ids
      {{700, 13}, {700, 13}, 1, 20},                  // That have their own
      {{500, 9, 3}, {500, 9, 1}, 1, 4},               // With columns
      {{400, 3, 7}, {400, 3, 7}, 1, 2},               // With a short axis inside
      {{20, 30, 5}, {20, 1, 5}, 2, 3},                // Along two axes
      {{40, 2500}, {40, 2500}, 0, 9},                 // More lines than a sheet has
      {{9000, 3}, {9000, 3}, 0, 400, skew::hub},      // Long groups in a table
      {{70'000, 2}, {70'000, 2}, 0, 5, skew::hub},    // In chunks, and with a second carry
      {{1500, 130}, {1500, 130}, 0, 900},             // Short groups, which are counted
      {{1800, 70}, {1800, 70}, 0, 900, skew::hub},    // Whose count fails
      {{2000, 4, 2}, {2000, 4, 1}, 0, 30, skew::hub}  // Lines of narrow rows
  };
}

void expect_agreement(const char* name) {
  const operation& op = find_operation(name);
  random_source random(name);
  for (outline sizes : sheet_shapes()) {
    for (const group_kind kind :
         {group_kind::index, random.one_of<group_kind>({group_kind::sorted_index, group_kind::offsets,
                                                        group_kind::starts, group_kind::lengths})}) {
      sizes.drops_items = random.chance(0.3);
      problem task = random_problem(random, op, sizes, kind);
      maybe_use_old_values(random, op, task);
      for (const phrasing& how : {phrasing{kind}, random_phrasing(random, kind)}) {
        const backend& where = random.chance(0.5) ? seq : crowd;
        staged_call call(where, op, task, how);
        EXPECT_TRUE(matches_reference(call, where));
      }
    }
  }
}

TEST(sheets, of_sums) { expect_agreement("sum_float"); }
TEST(sheets, of_means) { expect_agreement("mean_float"); }
TEST(sheets, of_maxima) { expect_agreement("max_float"); }
TEST(sheets, of_maxima_with_positions) { expect_agreement("argmax_float"); }
TEST(sheets, of_gathers) { expect_agreement("gather_float"); }

std::vector<number> result_of(const backend& where, const problem& task, const phrasing& how) {
  staged_call call(where, find_operation("sum_float"), task, how);
  call.run(where);
  return call.outputs()[0].values;
}

TEST(sheets, have_the_same_bits_on_any_threads_and_with_any_gaps) {
  random_source random("bits");
  for (const outline& sizes : sheet_shapes()) {
    problem task = random_problem(random, find_operation("sum_float"), sizes, group_kind::index);
    maybe_use_old_values(random, find_operation("sum_float"), task);
    make_order_sensitive(random, task);
    const std::vector<number> expected = result_of(seq, task, {});
    EXPECT_TRUE(result_of(crowd, task, {}) == expected) << to_string(sizes.extents);
    phrasing how;
    how.input_layout = layout::padded;
    how.groups_layout = how.out_layout = layout::transposed;
    EXPECT_TRUE(result_of(crowd, task, how) == expected) << to_string(sizes.extents);
  }
}

// Ids for n items and m groups, each close to the one before.
enum class locality { nearly_sorted, reversed, cyclic, with_outliers, with_a_long_group };

std::vector<std::int64_t> local_ids(random_source& random, locality order, std::int64_t n, std::int64_t m) {
  std::vector<std::int64_t> ids(to_size(n));
  for (std::int64_t i = 0; i < n; ++i) {
    std::int64_t id = (i * m / n + random.between(0, 20)) % m;
    if (order == locality::reversed) id = m - 1 - id;
    if (order == locality::cyclic) id = i % m;
    if (order == locality::with_outliers && random.chance(1e-4)) id = random.between(0, m - 1);
    if (order == locality::with_a_long_group && i / (n / 8) == 3) id = m / 2;
    ids[to_size(i)] = id;
  }
  return ids;
}

const std::vector<locality> localities{locality::nearly_sorted, locality::reversed, locality::cyclic,
                                       locality::with_outliers, locality::with_a_long_group};

TEST(local_ids, agree_with_the_reference) {
  random_source random("local");
  for (const char* name : {"sum_float", "mean_float", "argmax_float"}) {
    for (const locality order : localities) {
      const operation& op = find_operation(name);
      const std::int64_t width = random.one_of<std::int64_t>({1, 3});
      const std::int64_t m = random.between(270'000, 280'000) / width;  // Beyond the near caches
      const std::int64_t n = random.one_of<std::int64_t>({30'001, m + 50'000});
      problem task = random_problem(random, op, rows(n, m, width, skew::uniform), group_kind::index);
      task.groups.ids.values = local_ids(random, order, n, m);
      if (random.chance(0.4)) task.groups.ids[n / 2] = random.chance(0.5) ? m : -1;
      maybe_use_old_values(random, op, task);
      for (const backend* where : {&seq, &crowd}) {
        staged_call call(*where, op, task, {});
        EXPECT_TRUE(matches_reference(call, *where));
      }
    }
  }
}

TEST(local_ids, have_the_same_bits_on_any_threads) {
  random_source random("local bits");
  for (const locality order : localities) {
    for (const std::int64_t width : {1, 3}) {
      problem task = random_problem(random, find_operation("sum_float"),
                                    rows(400'000 / width, 270'000 / width, width, skew::uniform), group_kind::index);
      task.groups.ids.values = local_ids(random, order, 400'000 / width, 270'000 / width);
      maybe_use_old_values(random, find_operation("sum_float"), task);
      make_order_sensitive(random, task);
      EXPECT_TRUE(result_of(crowd, task, {}) == result_of(seq, task, {})) << static_cast<int>(order) << ", " << width;
    }
  }
}

// Added one after another, every later item of the long group would be rounded away.
void expect_accurate_sums(std::vector<std::int64_t> ids, std::int64_t lines, std::int64_t m, std::int64_t long_group) {
  const auto n = static_cast<std::int64_t>(ids.size()) / lines;
  std::vector<float> items(ids.size(), 0x1p-24F);
  const auto first = std::find(ids.begin(), ids.end(), long_group) - ids.begin();
  items[to_size(first)] = 1;
  double expected = 0;
  for (std::int64_t k = first; k < n * lines; k += lines)
    expected += ids[to_size(k)] == long_group ? items[to_size(k)] : 0;
  ASSERT_GT(expected, 1 + 2e-4);
  for (const cpu_backend* where : {&seq, &crowd}) {
    for (const bool accumulates : {false, true}) {
      std::vector<float> out(to_size(m * lines));
      const auto src = strew::view(items, {n, lines});
      const auto index = strew::view(ids, {n, lines});
      const auto rows = strew::view(out, {m, lines});
      const auto along = strew::options().dim(0);
      accumulates ? strew::index_add(any_policy(*where), src, index, rows, along)
                  : strew::scatter(any_policy(*where), src, index, rows, along);
      EXPECT_NEAR(out[to_size(long_group * lines + first % lines)], expected, 1e-4 * expected)
          << lines << " lines into " << m;
    }
  }
}

TEST(sheets, keep_long_sums_accurate) {
  random_source random("accurate");
  expect_accurate_sums(local_ids(random, locality::with_a_long_group, 80'000, 300'000), 1, 300'000, 150'000);
  for (const std::int64_t m : {1, 40'000}) {
    std::vector<std::int64_t> ids(3 * 70'000);
    for (std::size_t k = 0; k < ids.size(); ++k)
      ids[k] = k % 3 == 0 && random.chance(0.1) ? 0 : random.between(0, m - 1);
    ids[0] = 0;
    expect_accurate_sums(ids, 3, m, 0);
  }
}

TEST(sheets, of_updates_agree_with_a_loop_and_lose_nothing_to_a_bad_id) {
  random_source random("updates");
  const auto dim = strew::options().dim(1);
  for (int round = 0; round < 60; ++round) {
    const std::int64_t batches = random.one_of<std::int64_t>({1, 50});
    const std::int64_t n = random.one_of<std::int64_t>({3, 40, 2000 / batches});
    const std::int64_t width = random.one_of<std::int64_t>({1, 2, 3, 5, 9, 17, 70});
    const std::int64_t lines = random.chance(0.5) ? width : 1;
    const std::int64_t m = random.between(1, 3 * n);
    std::vector<float> items(to_size(batches * n * width));
    std::vector<std::int32_t> ids(to_size(batches * n * lines));
    for (float& item : items) item = static_cast<float>(random.between(-9, 9));
    for (std::int32_t& id : ids) id = static_cast<std::int32_t>(random.between(0, m - 1));
    for (const bool adds : {false, true}) {
      std::vector<float> out(to_size(batches * m * width), 0.5F);
      std::vector<float> expected = out;
      for (std::int64_t k = 0; k < batches * n * width; ++k) {
        const std::int64_t id = ids[to_size(lines == 1 ? k / width : k)];
        float& to = expected[to_size((k / (n * width) * m + id) * width + k % width)];
        to = (adds ? to : 0) + items[to_size(k)];
      }
      const auto update = [&] {
        const auto src = strew::view(items, {batches, n, width});
        const auto index = strew::view(ids, {batches, n, lines});
        const auto rows = strew::view(out, {batches, m, width});
        adds ? strew::index_add(any_policy(crowd), src, index, rows, dim)
             : strew::index_put(any_policy(crowd), src, index, rows, dim);
      };
      update();
      ASSERT_TRUE(out == expected) << batches << " x " << n << " x " << width << " by " << lines << " lines";

      const std::int32_t last = std::exchange(ids.back(), static_cast<std::int32_t>(m));
      EXPECT_TRUE(throws_index_error(update, batches * n * lines - 1, {"index"}));
      ASSERT_TRUE(out == expected);
      ids.back() = last;
    }
  }
}

TEST(sheets, report_ids_and_offsets_that_are_out_of_order) {
  const std::vector<float> items(100 * 3, 1);
  std::vector<float> out(100 * 2);
  std::vector<std::int64_t> entries;
  for (int line = 0; line < 100; ++line) entries.insert(entries.end(), {0, 1, 1});
  entries[3 * 70 + 2] = 0;
  const auto src = strew::view(items, {100, 3});
  const auto groups = strew::view(entries, {100, 3});
  EXPECT_TRUE(throws_index_error(
      [&] {
        strew::segment_coo(any_policy(seq), src, groups, strew::view(out, {100, 2}));
      },
      212, {}));
  EXPECT_TRUE(throws_index_error(
      [&] {
        strew::segment_csr(any_policy(seq), src, groups, strew::view(out, {100, 2}));
      },
      212, {}));
}

}  // namespace
}  // namespace strew_test
