// inclusive_scan and exclusive_scan, against a loop with a running total for each group.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

// Items of the shape [outer, n, inner], in m groups along axis 1. They are small integers, so all sums are exact.
struct scan_case {
  std::int64_t outer, n, inner, m;
  floats values = {};
  longs ids = {};  // Of each item, or of each value. One that is out of range drops it.

  shape extents() const { return {outer, n, inner}; }

  // Group 1 has this share of the items, and a few are dropped.
  scan_case& draw(random_source& random, double hub) {
    values.resize(to_size(outer * n * inner));
    for (float& value : values) value = static_cast<float>(random.between(-9, 9));
    for (std::int64_t i = 0; i < n; ++i) ids.push_back(random.chance(hub) ? 1 : random.between(-1, m));
    return *this;
  }

  longs sort_into_offsets() {
    std::sort(ids.begin(), ids.end());
    longs offsets;
    for (std::int64_t g = 0; g <= m; ++g) offsets.push_back(std::lower_bound(ids.begin(), ids.end(), g) - ids.begin());
    return offsets;
  }

  floats expected(bool is_exclusive, bool is_mean = false) const {
    floats out(values.size());
    for (std::int64_t k = 0; k < outer * inner; ++k) {
      floats totals(to_size(m)), counts(to_size(m));
      for (std::int64_t i = 0; i < n; ++i) {
        const std::size_t at = to_size((k / inner * n + i) * inner + k % inner);
        const std::int64_t id = ids[ids.size() == values.size() ? at : to_size(i)];
        if (id < 0 || id >= m) continue;
        const auto result = [&] { return totals[to_size(id)] / std::max(is_mean ? counts[to_size(id)] : 1, 1.0F); };
        if (is_exclusive) out[at] = result();
        totals[to_size(id)] += values[at];
        ++counts[to_size(id)];
        if (!is_exclusive) out[at] = result();
      }
    }
    return out;
  }
};

// The mean distance from the items to the latest of them.
struct mean_age {
  struct state {
    std::int64_t positions, latest;
  };
  STREW_HOST_DEVICE state identity() const { return {0, -1}; }
  STREW_HOST_DEVICE state lift(float /*value*/, std::int64_t position) const { return {position, position}; }
  STREW_HOST_DEVICE state combine(state a, state b) const {
    return {a.positions + b.positions, a.latest < b.latest ? b.latest : a.latest};
  }
  STREW_HOST_DEVICE double finish(state all, std::int64_t count) const {
    return count == 0 ? -1 : static_cast<double>(all.latest * count - all.positions) / static_cast<double>(count);
  }
};

class scans : public direct_test {
 protected:
  static constexpr float stale = 77;

  static strew::options along_rows() { return strew::options().dim(1).skip_out_of_range(); }

  template <class Items, class Groups, class Out, class... Rest>
  static void scan(bool is_exclusive, const Items& items, const Groups& groups, const Out& out, const Rest&... rest) {
    run([&](const auto& policy) {
      if (is_exclusive) {
        strew::exclusive_scan(policy, items, groups, out, rest...);
      } else {
        strew::inclusive_scan(policy, items, groups, out, rest...);
      }
    });
  }

  // One of the two scans is in place.
  template <class Groups>
  static void expect_sums(const scan_case& c, const Groups& groups) {
    SCOPED_TRACE(testing::PrintToString(c.extents()) + " in " + testing::PrintToString(c.m) + " groups");
    const buffer<float> items = place(c.values), out = place(floats(c.values.size(), stale));
    const bool is_exclusive = c.n % 2 == 0;
    scan(is_exclusive, items.view(c.extents()), groups, out.view(c.extents()), along_rows());
    EXPECT_TRUE(out.read() == c.expected(is_exclusive));
    scan(!is_exclusive, items.view(c.extents()), groups, items.view(c.extents()), along_rows());
    EXPECT_TRUE(items.read() == c.expected(!is_exclusive));
  }

  static void expect_sums_by_ids_and_offsets(scan_case c) {
    expect_sums(c, strew::by_index(place(c.ids).view(), c.m));
    const longs offsets = c.sort_into_offsets();
    expect_sums(c, strew::by_offsets(place(offsets).view()));
  }
};

STREW_FOR_EACH_POLICY(scans);

TEST_P(scans, match_a_loop) {
  random_source random("scans");
  for (std::int64_t round = 0; round < 6 + 100 / where().slowdown(); ++round) {
    const std::int64_t inner = random.one_of({1, 1, 2, 5, 8, 19, 40});
    const std::int64_t n = round == 0 ? 0 : random.between(1, 4000 / (where().slowdown() > 1 ? inner : 2));
    const std::int64_t m = round == 1 ? 0 : random.one_of({1, 3, 50, 5000});
    expect_sums_by_ids_and_offsets(scan_case{random.between(1, 2), n, inner, m}.draw(random, random.fraction()));
  }
}

TEST_P(scans, take_every_kind_of_groups) {
  random_source random("kinds");
  for (const std::int64_t m : {6, 900}) {
    scan_case c = scan_case{2, 120, 3, m}.draw(random, 0);
    const auto expect_planned = [&](const auto& groups) {
      run([&](const auto& policy) {
        expect_sums(c, strew::make_plan(policy, groups, strew::options().skip_out_of_range()));
      });
    };
    expect_planned(strew::by_index(place(c.ids).view(), m));

    longs entries = c.sort_into_offsets();
    expect_sums(c, strew::by_sorted_index(place(c.ids).view(), m));
    expect_planned(strew::by_offsets(place(entries).view()));

    for (std::int64_t& id : c.ids) id = std::clamp<std::int64_t>(id, 0, m - 1);
    entries = c.sort_into_offsets();
    expect_sums(c, strew::by_starts(place(entries).view({m})));
    for (std::size_t g = 0; g < to_size(m); ++g) entries[g] = entries[g + 1] - entries[g];
    expect_sums(c, strew::by_lengths(place(entries).view({m})));

    c.m = 24;
    for (std::size_t i = 0; i < c.ids.size(); ++i) c.ids[i] = static_cast<std::int64_t>(i / 5);
    expect_sums(c, strew::by_size(5));

    while (c.ids.size() < c.values.size()) c.ids.push_back(random.between(-1, c.m));
    expect_sums(c, strew::by_index(place(c.ids).view(c.extents()), c.m));
  }
}

TEST_P(scans, need_no_number_of_groups_for_huge_ids) {
  constexpr std::int64_t huge = std::int64_t{1} << 50;
  const buffer<float> items = place(floats{1, 2, 4, 8, 16});
  scan(false, items.view(), strew::by_index(place(longs{huge, 3, huge, 3, huge + 1}).view()), items.view());
  EXPECT_EQ(items.read(), (floats{1, 2, 5, 10, 16}));
}

// On the CPU, threads share a hub, split the columns, and take whole batches. On CUDA, the first has two levels of
// tails.
TEST_P(scans, share_out_hubs_columns_and_batches) {
  random_source random("hubs");
  for (scan_case c : {scan_case{1, 140'000, 2, 900}, scan_case{1, 300, 200, 3}, scan_case{30, 1100, 1, 4}}) {
    if (where().slowdown() > 1 && c.inner == 2) c = {1, 17'000, 17, 30};
    expect_sums_by_ids_and_offsets(c.draw(random, 0.7));
  }
}

TEST_P(scans, count_only_the_lazy_items_that_are_not_dropped) {
  random_source random("lazy");
  for (const std::int64_t width : {1, 9, 33}) {
    constexpr std::int64_t rows = 20;
    const floats table = scan_case{1, rows, width, 1}.draw(random, 0).values;
    scan_case c = scan_case{1, 2500, width, 3}.draw(random, 0.8);
    const longs index = c.ids;
    ints looked_up;
    for (std::int64_t i = 0; i < c.n; ++i) {
      const bool is_dropped = random.chance(0.2) || (i > 500 && i < 1900);  // A whole piece has no item.
      looked_up.push_back(is_dropped ? 0 : static_cast<int>(random.between(1, rows - 1)));
      if (is_dropped) c.ids[to_size(i)] = -1;
      std::copy_n(table.begin() + looked_up.back() * width, width, c.values.begin() + i * width);
    }
    const buffer<float> out = place(floats(c.values.size(), stale));
    for (const bool is_exclusive : {false, true}) {
      scan(is_exclusive,
           strew::gathered(place(table).view({1, rows, width}), strew::padded(place(looked_up).view(), 0)),
           strew::by_index(place(index).view(), c.m), out.view(c.extents()), strew::mean{}, along_rows());
      EXPECT_TRUE(out.read() == c.expected(is_exclusive, true)) << width;
    }
  }
}

TEST_P(scans, give_a_users_reducer_positions_and_counts) {
  constexpr std::int64_t n = 3000;
  longs ids, offsets{0, n};
  for (std::int64_t i = 0; i < n; ++i) ids.push_back(i % 2);
  const buffer<float> out = place(floats(n));
  const auto expect_ages = [&](const auto& groups, std::int64_t apart) {
    scan(true, out.view(), groups, out.view(), mean_age{});
    floats expected;
    for (std::int64_t i = 0; i < n; ++i) {
      const std::int64_t before = i / apart;
      expected.push_back(before == 0 ? -1 : static_cast<float>((before - 1) * apart) / 2);
    }
    EXPECT_TRUE(out.read() == expected) << apart;
  };
  expect_ages(strew::by_index(place(ids).view(), 2), 2);
  expect_ages(strew::by_offsets(place(offsets).view()), 1);
}

TEST_P(scans, start_from_an_empty_groups_result_and_take_any_strides) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const buffer<float> items = place(floats{-5, -7, -2, -1, 3, nan, 4, 9});
  const buffer<float> out = place(floats(8, stale));
  scan(true, strew::view(items.data(), {4, 2}, {1, 4}), strew::by_size(4), out.view({4, 2}),
       strew::if_empty(strew::max{}, 100));
  floats found = out.read();
  std::replace_if(
      found.begin(), found.end(), [](float x) { return std::isnan(x); }, stale);
  EXPECT_EQ(found, (floats{100, 100, -5, 3, -5, stale, -2, stale}));
}

// One float after another would be 1% off by the end.
TEST_P(scans, stay_accurate_along_a_huge_group) {
  const std::int64_t n = where().slowdown() > 1 ? 150'000 : 3'000'000;
  const auto expect_accurate = [&](const auto& groups) {
    const buffer<float> items = place(floats(to_size(n), 0.1F));
    scan(false, items.view(), groups, items.view());
    double worst = 0, count = 0;
    for (const float total : items.read()) worst = std::max(worst, std::abs(total / (++count * 0.1F) - 1));
    EXPECT_LT(worst, 1e-5);
  };
  expect_accurate(strew::by_size(n));
  expect_accurate(strew::by_index(place(longs(to_size(n))).view(), 1));
}

TEST_P(scans, change_nothing_in_place_if_they_fail) {
  const floats values{1, 2, 3};
  const buffer<float> items = place(values);
  const buffer<std::int64_t> ids = place(longs{0, 1, 2});
  const auto attempt = [&](const auto& groups, const auto& out, strew::options asked = {}) {
    return [&, groups, out, asked] { scan(false, items.view(), groups, out, asked); };
  };
  if (where().stops_at_bad_ids()) {
    EXPECT_TRUE(throws_index_error(attempt(strew::by_index(ids.view(), 2), items.view()), 2, {"index[2] = 2"}));
  }
  EXPECT_TRUE(throws_index_error(attempt(strew::by_offsets(place(longs{0, 2, 4}).view()), items.view()), 2, {"4"}));
  EXPECT_TRUE(throws_error(attempt(strew::by_size(3), items.view(), strew::options().include_self()), {"a scan"}));
  EXPECT_TRUE(throws_error(attempt(strew::by_size(3), items.view(), strew::options().keep_empty()), {"a scan"}));
  EXPECT_TRUE(throws_shape_error(attempt(strew::by_size(3), items.view({2})), {"out has shape [2]"}));
  EXPECT_TRUE(throws_shape_error(attempt(strew::by_size(3), strew::view(items.data() + 2, {3}, {-1})), {"overlap"}));
  EXPECT_EQ(items.read(), values);

  const std::vector<std::int8_t> fives(128, 5);
  const buffer<std::int8_t> bytes = place(fives);
  const auto count = [&](bool is_exclusive) {
    scan(is_exclusive, bytes.view(), strew::by_size(128), bytes.view(), strew::count{});
  };
  EXPECT_TRUE(throws_error([&] { count(false); }, {"128"}));
  EXPECT_EQ(bytes.read(), fives);
  count(true);
  EXPECT_EQ(bytes.read().back(), 127);
}

}  // namespace
}  // namespace strew_test
