// index_add, index_put and index_update. Each test takes an out with few rows, and one with far more rows than items.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

// src is [batches, n, width], and out [batches, m, width].
struct update_shape {
  std::int64_t batches, n, m, width;
  bool has_ids_for_each_batch = false;
};

// Shows if an element is updated twice, or in a row that has no items.
struct double_and_add {
  STREW_HOST_DEVICE float operator()(float old, float result) const { return 2 * old + result + 1; }
};

class updates : public direct_test {
 protected:
  // Adding 0 to -0, as a pass over all rows would, changes its bits.
  static floats old_values(std::int64_t count) {
    floats values(to_size(count), -0.0F);
    for (std::size_t k = 1; k < values.size(); k += 2) values[k] = static_cast<float>(k % 11);
    return values;
  }

  static testing::AssertionResult same_bits(const floats& actual, const floats& expected) {
    for (std::size_t k = 0; k < expected.size(); ++k) {
      if (actual[k] != expected[k] || std::signbit(actual[k]) != std::signbit(expected[k]))
        return testing::AssertionFailure() << "element " << k << " is " << actual[k] << ", not " << expected[k];
    }
    return testing::AssertionSuccess();
  }

  // A share of the ids are the last row's, and with `drops`, some are padding or out of range.
  static void expect_plain_loop(random_source& random, const update_shape& size, double hub, bool drops) {
    const std::int64_t n = size.n;
    const std::int64_t m = size.m;
    const std::int64_t lines = size.has_ids_for_each_batch ? size.batches : 1;
    const std::int64_t padding = drops ? m / 2 : m;
    longs ids(to_size(lines * n));
    for (std::int64_t& id : ids) {
      id = random.chance(hub) ? m - 1 : random.between(0, m - 1);
      if (drops && random.chance(0.1)) id = random.one_of({std::int64_t{-1}, m, padding});
    }
    floats items(to_size(size.batches * n * size.width));
    for (float& item : items) item = static_cast<float>(random.between(1, 50));
    const floats old = old_values(size.batches * m * size.width);
    floats added = old;
    floats put = old;
    floats updated = old;
    for (std::int64_t i = 0; i < size.batches * n; ++i) {
      const std::int64_t id = ids[to_size(i % (lines * n))];
      for (std::int64_t c = 0; id >= 0 && id < m && id != padding && c < size.width; ++c) {
        const std::size_t at = to_size((i / n * m + id) * size.width + c);
        added[at] += put[at] = items[to_size(i * size.width + c)];
        updated[at] = added[at] + old[at] + 1;
      }
    }

    SCOPED_TRACE(testing::Message() << size.batches << " x " << n << " x " << size.width << " into " << m << ", hub "
                                    << hub << (drops ? ", dropping" : ""));
    const auto stored = place(items);
    const auto stored_ids = place(ids);
    const auto src = stored.view({size.batches, n, size.width});
    const auto index = strew::padded(lines > 1 ? stored_ids.view({lines, n}) : stored_ids.view(), padding);
    const strew::options opts = drops ? strew::options().dim(1).skip_out_of_range() : strew::options().dim(-2);
    const shape extents{size.batches, m, size.width};
    const auto add = [&](const auto& p, const auto& out) { strew::index_add(p, src, index, out.view(extents), opts); };
    const auto set = [&](const auto& p, const auto& out) { strew::index_put(p, src, index, out.view(extents), opts); };
    EXPECT_TRUE(same_bits(result(old, add), added));
    EXPECT_TRUE(same_bits(result(old, set), put));
    const auto update = [&](const auto& p, const auto& out) {
      strew::index_update(p, src, index, out.view(extents), double_and_add{}, opts);
    };
    EXPECT_TRUE(same_bits(result(old, update), updated));
  }
};

STREW_FOR_EACH_POLICY(updates);

TEST_P(updates, give_a_rule_the_whole_result_of_any_reducer) {
  const auto src = place(floats{2048, 5, 1, 2049});
  const auto index = place(longs{2, 0, 2, 1});
  const auto halves = place(std::vector<strew::half>(4, strew::half(2048)));
  const auto latest = place(floats{1, 1, 1, 1});
  run([&](const auto& p) {
    strew::index_update(p, src.view(), index.view(), halves.view(), std::minus<>{});
    strew::index_update(p, src.view(), index.view(), latest.view(), double_and_add{}, strew::last{});
  });
  const std::vector<strew::half> differences = halves.read();
  EXPECT_EQ(floats(differences.begin(), differences.end()), (floats{2043, -1, -1, 2048}));  // No half holds 2049.
  EXPECT_EQ(latest.read(), (floats{8, 2052, 4, 1}));
}

TEST_P(updates, match_a_plain_loop_along_any_axis) {
  random_source random("updates");
  for (int trial = 0; trial < 120 / where().slowdown(); ++trial) {
    const std::int64_t n = random.one_of({0, 1, 7, 90});
    const update_shape size{random.one_of({1, 1, 3}), n,
                            random.one_of({std::int64_t{1}, n / 3 + 1, 2 * n + 1, 40 * n + 40}),
                            random.one_of({1, 1, 3, 4, 12, 33}), random.chance(0.5)};
    expect_plain_loop(random, size, random.one_of({0.0, 0.5, 1.0}), random.chance(0.4));
  }
}

TEST_P(updates, match_it_where_threads_share_the_work) {
  random_source random("large updates");
  const std::int64_t n = 40'000 / where().slowdown() / where().slowdown();
  for (const update_shape& size : std::vector<update_shape>{{1, 2 * n, n / 10, 1},
                                                            {1, n, 33 * n, 1},
                                                            {1, n, 33 * n, 2},
                                                            {1, n, n / 20, 4},
                                                            {6, n / 4, n / 2, 1},
                                                            {1, n / 4, n / 2, 20},
                                                            {2, n / 8, n / 40, 20, true}}) {
    for (const double hub : {0.0, 0.9}) expect_plain_loop(random, size, hub, random.chance(0.5));
  }
}

TEST_P(updates, tell_a_sum_of_zero_from_no_items) {
  const std::int64_t n = 60'000 / where().slowdown();
  floats items(to_size(n), 1);
  ints ids(to_size(n), 0);
  for (std::size_t i = 0; i < items.size(); i += 2) items[i] = -1;
  ids[500] = ids[501] = 1;
  const auto src = place(items);
  const auto index = place(ids);
  const auto add = [&](const auto& p, const auto& out) { strew::index_add(p, src.view(), index.view(), out.view()); };
  EXPECT_TRUE(same_bits(result({5, -0.0F, -0.0F}, add), {5, 0, -0.0F}));
}

TEST_P(updates, add_halves_in_float_and_round_once) {
  const auto ones = place(std::vector<strew::half>(5000, strew::half(1.0F)));
  const auto ids = place(ints(5000, 2));
  for (const std::size_t m : {3U, 200'000U}) {
    const auto out = place(std::vector<strew::half>(m, strew::half(4096.0F)));
    run([&](const auto& p) { strew::index_add(p, ones.view(), ids.view(), out.view()); });
    EXPECT_EQ(static_cast<float>(out.read()[2]), 9096);  // Adding 1 in half would leave 4096.
    EXPECT_EQ(static_cast<float>(out.read()[1]), 4096);
  }
}

TEST_P(updates, take_lazy_items_of_which_a_dropped_one_does_not_win) {
  const auto table = place(floats{1, 2, 10, 20, NAN, NAN});
  const auto ids = place(ints{0, 1, 2, 2, 0, 0});
  const auto weights = place(floats{1, 2, 3, 4, 5, 6});
  const auto index = place(ints{1, 1, 1, 0, 2, 2});
  const auto rows = strew::gathered(table.view({3, 2}), strew::padded(ids.view(), 2));
  for (const std::int64_t m : {3, 5, 400}) {
    const auto expected = [&](floats first) {
      first.resize(to_size(2 * m), 7);
      return first;
    };
    const auto add = [&](const auto& p, const auto& out) {
      strew::index_add(p, strew::weighted(rows, weights.view()), index.view(), out.view({m, 2}));
    };
    const auto put = [&](const auto& p, const auto& out) { strew::index_put(p, rows, index.view(), out.view({m, 2})); };
    EXPECT_EQ(result(expected({}), add), expected({7, 7, 28, 49, 18, 29}));
    EXPECT_EQ(result(expected({}), put), expected({7, 7, 10, 20, 1, 2}));
  }
}

TEST_P(updates, leave_out_untouched_on_a_bad_id) {
  for (const std::int64_t m : {2, 5, 400}) {
    for (const std::int64_t width : {1, 9}) {
      const auto items = place(floats(to_size(5 * width), 1));
      const auto ids = place(longs{0, 1, 1, m, -1});
      for (const bool adds : {true, false}) {
        floats expected(to_size(m * width), 7);
        const auto out = place(expected);
        const auto call = [&](const auto& p) {
          if (adds) return strew::index_add(p, items.view({5, width}), ids.view(), out.view({m, width}));
          strew::index_put(p, items.view({5, width}), ids.view(), out.view({m, width}));
        };
        EXPECT_TRUE(throws_index_error([&] { run(call); }, 3, {"index[3]", std::to_string(m)}));
        for (std::int64_t k = 0; !where().stops_at_bad_ids() && k < 2 * width; ++k)
          expected[to_size(k)] = !adds ? 1.0F : k < width ? 8.0F : 9.0F;
        EXPECT_EQ(out.read(), expected);
      }
    }
  }
}

TEST_P(updates, refuse_wrong_shapes_and_overlap) {
  const auto values = place(floats(8));
  const auto ids = place(ints{0, 1});
  run([&](const auto& p) {
    const auto later = strew::view(values.data() + 4, {4});
    EXPECT_TRUE(throws_shape_error([&] { strew::index_add(p, values.view({3}), ids.view(), later); }, {"2", "3"}));
    EXPECT_TRUE(throws_shape_error([&] { strew::index_put(p, values.view({2}), ids.view(), values.view()); },
                                   {"out overlaps src"}));
  });
}

// Only the first rows exist, so touching any other, or scratch for each, would fail.
TEST_P(updates, cost_nothing_for_the_other_rows) {
  struct arrays {
    std::int64_t ids[3];
    float src[6];
    float out[6];  // Last, so that it overlaps nothing
  };
  constexpr std::int64_t m = 1'000'000'000'000'000;
  const auto all = place(std::vector<arrays>{{{2, 0, 2}, {1, 2, 4, 8, 16, 32}, {}}});
  const auto ids = strew::view(&all.data()->ids[0], {3});
  run([&](const auto& p) {
    strew::index_put(p, strew::view(&all.data()->src[0], {3, 2}), ids, strew::view(&all.data()->out[0], {m, 2}));
    strew::index_add(p, strew::view(&all.data()->src[0], {3, 2}), ids, strew::view(&all.data()->out[0], {m, 2}));
    strew::index_add(p, strew::view(&all.data()->src[0], {3}), ids, strew::view(&all.data()->out[0], {m}));
  });
  const arrays after = all.read()[0];
  EXPECT_EQ(floats(after.out, after.out + 6), (floats{10, 16, 5, 0, 33, 66}));
}

}  // namespace
}  // namespace strew_test
