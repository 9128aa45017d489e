// Partial results against plain loops. Few types stand for all: each fused list takes another family of kernels.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

using std::int64_t;

// n items of d columns in m groups. They arrive in batches, and those from `handover` on go to a second partial result.
struct batched_case {
  int64_t n, m, d, first_position;
  longs cuts;
  std::size_t handover;
  ints ids;
  ints values;  // Small, so that sums are exact and ties are common

  batched_case(random_source& random, int64_t items, int64_t width, bool is_sorted)
      : n(items), m(random.one_of<int64_t>({1, 5, 60})), d(width) {
    // A CPU's vectors hold positions in 32 bits while they fit.
    first_position = random.one_of<int64_t>({0, 7, INT32_MAX - n / 2, (int64_t{1} << 32) + 3});
    cuts = {0, random.between(0, n), random.between(0, n), random.between(0, n), n};
    std::sort(cuts.begin(), cuts.end());
    handover = to_size(random.between(0, 4));
    for (int64_t i = 0; i < n; ++i) ids.push_back(static_cast<int>(random.between(0, m - 1)));
    for (std::size_t k = 0; is_sorted && k + 1 < cuts.size(); ++k)
      std::sort(ids.begin() + cuts[k], ids.begin() + cuts[k + 1]);
    for (int64_t i = 0; i < n * d; ++i) values.push_back(static_cast<int>(random.between(-9, 3)));
  }

  int value(int64_t item, int64_t column) const { return values[to_size(item * d + column)]; }

  // Calls check(element of out, column, the group's items).
  template <class Check>
  void for_each_result(const Check& check) const {
    std::vector<longs> members(to_size(m));
    for (int64_t i = 0; i < n; ++i) members[to_size(ids[to_size(i)])].push_back(i);
    for (int64_t e = 0; e < m * d && !testing::Test::HasFailure(); ++e) {
      SCOPED_TRACE(testing::Message() << "element " << e << " of " << m << " x " << d << ", from " << n << " items");
      check(to_size(e), e % d, members[to_size(e / d)]);
    }
  }

  // add(so_far, first item, number of items) accumulates a batch.
  template <class Item, class Policy, class Reducer, class Add, class Out>
  void reduce(const Policy& policy, const Reducer& reducer, const Add& add, const Out& out) const {
    auto early = strew::make_partial<Item>(policy, {m, d}, reducer, first_position);
    auto late = strew::make_partial<Item>(policy, {m, d}, reducer, first_position + cuts[handover]);
    for (std::size_t k = 0; k + 1 < cuts.size(); ++k) add(k < handover ? early : late, cuts[k], cuts[k + 1] - cuts[k]);
    if (n % 2 != 0) std::swap(early, late);  // Either may come first.
    strew::finish(policy, early, out);       // It stays usable.
    strew::merge(policy, early, late);
    strew::finish(policy, early, out);
    EXPECT_EQ(early.next_position(), first_position + n);
  }
};

// Uses positions and the count, and has a parameter.
struct mean_position {
  int64_t when_empty;

  STREW_HOST_DEVICE int64_t identity() const { return 0; }
  STREW_HOST_DEVICE int64_t lift(int /*value*/, int64_t position) const { return position; }
  STREW_HOST_DEVICE int64_t combine(int64_t a, int64_t b) const { return a + b; }
  STREW_HOST_DEVICE int64_t finish(int64_t total, int64_t count) const {
    return count > 0 ? total / count : when_empty;
  }
};

class partial_results : public direct_test {
 protected:
  // The widths take scalars, whole vectors, and a last vector that overlaps its neighbour.
  template <class Check>
  static void for_each_case(bool is_sorted, const Check& check) {
    random_source random("partial results");
    for (const int64_t width : {1, 3, 4, 7, 16, 36, 141}) {
      for (const int64_t items : {int64_t{width % 3}, int64_t{41}, 40'000 / (width + 4) / where().slowdown()})
        check(batched_case(random, items, width, is_sorted));
    }
  }

  template <class T>
  static buffer<T> results_for(const batched_case& c) {
    return place(std::vector<T>(to_size(c.m * c.d), T{99}));
  }

  // For the tests that need no particular reducer.
  template <class Policy>
  static auto statistics(const Policy& policy, const shape& extents, int64_t first_position = 0) {
    return strew::make_partial<float>(policy, extents, all_three, first_position);
  }
  static inline const auto all_three = strew::fuse(strew::variance{}, strew::argmax{}, strew::count{});
};

STREW_FOR_EACH_POLICY(partial_results);

TEST_P(partial_results, give_the_variances_positions_and_counts_of_one_call) {
  for_each_case(false, [](const batched_case& c) {
    const auto items = place(floats(c.values.begin(), c.values.end()));
    const auto ids = place(c.ids);
    const auto variances = results_for<float>(c);
    const auto maxima = results_for<float>(c);
    const auto positions = results_for<int64_t>(c);
    const auto counts = place(ints(to_size(c.m), 99));
    run([&](const auto& p) {
      const auto add = [&](auto& so_far, int64_t first, int64_t size) {
        strew::accumulate(p, strew::view(items.data() + first * c.d, {size, c.d}),
                          strew::by_index(strew::view(ids.data() + first, {size})), so_far);
      };
      const shape all{c.m, c.d};
      c.reduce<float>(p, all_three, add,
                      strew::outputs(variances.view(all), maxima.view(all), positions.view(all), counts.view()));
    });
    c.for_each_result([&, variance = variances.read(), maximum = maxima.read(), position = positions.read(),
                       count = counts.read()](std::size_t e, int64_t column, const longs& members) {
      double total = 0;
      double squares = 0;
      int64_t best = c.n;
      for (const int64_t i : members) {
        total += c.value(i, column);
        squares += c.value(i, column) * c.value(i, column);
        if (best == c.n || c.value(i, column) > c.value(best, column)) best = i;
      }
      const auto size = static_cast<double>(members.size());
      EXPECT_NEAR(variance[e], size > 1 ? (squares - total * total / size) / (size - 1) : 0, 1e-3);
      EXPECT_EQ(maximum[e], best == c.n ? 0 : c.value(best, column));
      EXPECT_EQ(position[e], c.first_position + best);
      EXPECT_EQ(count[e / to_size(c.d)], length(members));
    });
  });
}

TEST_P(partial_results, take_lazy_items_with_padding_and_sorted_groups) {
  for_each_case(true, [](const batched_case& c) {
    ints rows(to_size(c.n));
    floats weights(to_size(c.n));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i] = i % 5 == 1 ? -1 : static_cast<int>(rows.size() - 1 - i);
      weights[i] = static_cast<float>(i % 2 + 1);
    }
    const auto table = place(floats(c.values.begin(), c.values.end()));
    const auto ids = place(c.ids);
    const auto placed_rows = place(rows);
    const auto placed_weights = place(weights);
    const auto means = results_for<float>(c);
    const auto logs = results_for<float>(c);
    run([&](const auto& p) {
      const auto add = [&](auto& so_far, int64_t first, int64_t size) {
        const auto part = [&](const auto& all) { return strew::view(all.data() + first, {size}); };
        const auto looked_up = strew::gathered(table.view({c.n, c.d}), strew::padded(part(placed_rows), -1));
        strew::accumulate(p, strew::weighted(looked_up, part(placed_weights)), strew::by_sorted_index(part(ids)),
                          so_far);
      };
      c.reduce<float>(p, strew::fuse(strew::weighted_mean{}, strew::logsumexp{}), add,
                      strew::outputs(means.view({c.m, c.d}), logs.view({c.m, c.d})));
    });
    c.for_each_result([&, mean = means.read(), log = logs.read()](std::size_t e, int64_t column, const longs& members) {
      double products = 0;
      double total_weight = 0;
      double powers = 0;
      for (const int64_t i : members) {
        if (rows[to_size(i)] < 0) continue;
        const double product = double{weights[to_size(i)]} * c.value(rows[to_size(i)], column);
        products += product;
        total_weight += weights[to_size(i)];
        powers += std::exp(product);
      }
      EXPECT_NEAR(mean[e], total_weight > 0 ? products / total_weight : 0, 1e-5);
      EXPECT_TRUE(powers > 0 ? std::abs(log[e] - std::log(powers)) < 1e-4 : log[e] == -INFINITY) << log[e];
    });
  });
}

TEST_P(partial_results, take_a_users_reducer_integer_means_and_values_for_empty_groups) {
  for_each_case(true, [](const batched_case& c) {
    const auto items = place(c.values);
    const auto means = results_for<int>(c);
    const auto firsts = results_for<int>(c);
    const auto lasts = results_for<int>(c);
    const auto positions = results_for<int64_t>(c);
    std::vector<buffer<int>> lengths;  // They must outlive calls that do not wait.
    run([&](const auto& p) {
      const auto add = [&](auto& so_far, int64_t first, int64_t size) {
        ints counts(to_size(c.m));
        for (int64_t i = first; i < first + size; ++i) ++counts[to_size(c.ids[to_size(i)])];
        strew::accumulate(p, strew::view(items.data() + first * c.d, {size, c.d}),
                          strew::by_lengths(lengths.emplace_back(place(counts)).view()), so_far);
      };
      const shape all{c.m, c.d};
      c.reduce<int>(p,
                    strew::fuse(strew::mean{}, strew::if_empty(strew::first{}, 50), strew::last{}, mean_position{-5}),
                    add, strew::outputs(means.view(all), firsts.view(all), lasts.view(all), positions.view(all)));
    });
    c.for_each_result([&, mean = means.read(), first = firsts.read(), last = lasts.read(), position = positions.read()](
                          std::size_t e, int64_t column, const longs& members) {
      double total = 0;
      for (const int64_t i : members) total += c.value(i, column);
      const int64_t size = length(members);
      EXPECT_EQ(mean[e], size > 0 ? std::floor(total / static_cast<double>(size)) : 0);
      EXPECT_EQ(first[e], size > 0 ? c.value(members.front(), column) : 50);
      EXPECT_EQ(last[e], size > 0 ? c.value(members.back(), column) : 0);
      EXPECT_EQ(position[e],
                size > 0 ? c.first_position + std::accumulate(members.begin(), members.end(), int64_t{0}) / size : -5);
    });
  });
}

// A float would lose each later batch beside the first, whose squares add up to 2^25.
TEST_P(partial_results, lose_no_small_batch_beside_a_large_one) {
  constexpr int64_t batches = 16;
  const auto items = place(floats{-4096, 4096, -1, 1});
  const auto ids = place(ints{0, 0});
  const auto count = place(ints(1));
  for (const int64_t width : {1, 16}) {
    const auto variances = place(floats(to_size(width)));
    const auto maxima = place(floats(to_size(width)));
    const auto positions = place(longs(to_size(width)));
    const shape all{1, width};
    run([&](const auto& p) {
      auto so_far = statistics(p, all);
      for (int64_t k = 0; k <= batches; ++k) {
        const auto pair = strew::view(items.data() + (k == 0 ? 0 : 2), shape{2, width}, shape{1, 0});
        strew::accumulate(p, pair, strew::by_index(ids.view()), so_far);
      }
      strew::finish(p, so_far,
                    strew::outputs(variances.view(all), maxima.view(all), positions.view(all), count.view()));
    });
    for (const float variance : variances.read())
      EXPECT_FLOAT_EQ(variance, static_cast<float>((0x1p25 + 2 * batches) / (2 * batches + 1)));
  }
}

TEST_P(partial_results, keep_a_group_empty_until_it_has_an_item) {
  const auto items = place(floats{-8, -9, -4});
  const auto ids = place(ints{0, 0, 1});
  const auto out = place(floats(6, 99));
  run([&](const auto& p) {
    auto so_far = strew::make_partial<float>(p, {2}, strew::max{});
    const auto finish_at = [&](int k) { strew::finish(p, so_far, strew::view(out.data() + k, {2})); };
    strew::accumulate(p, items.view({1}), strew::by_index(ids.view({1})), so_far);
    finish_at(0);
    strew::accumulate(p, strew::view(items.data() + 1, {2}), strew::by_index(strew::view(ids.data() + 1, {2})), so_far);
    finish_at(2);
    strew::reset(p, so_far, 10);
    finish_at(4);
    EXPECT_EQ(so_far.next_position(), 10);
  });
  EXPECT_EQ(out.read(), (floats{-8, 0, -8, -4, 0, 0}));
}

TEST_P(partial_results, count_each_column_by_itself_under_an_index_for_each) {
  const auto items = place(floats{1, 2, 4, 8});
  const auto ids = place(ints{0, 1, 0, 0});
  const auto values = place(floats(8));
  const auto positions = place(longs(4));
  const auto counts = place(ints(4));
  const auto outs = [&](const shape& of_counts) {
    return strew::outputs(values.view({2, 2}), strew::view(values.data() + 4, {2, 2}), positions.view({2, 2}),
                          counts.view(of_counts));
  };
  run([&](const auto& p) {
    auto so_far = statistics(p, {2, 2});
    for (int k = 0; k < 2; ++k)
      strew::accumulate(p, items.view({2, 2}), strew::by_index(ids.view({2, 2})), so_far, strew::options().dim(0));
    EXPECT_TRUE(throws_shape_error([&] { strew::finish(p, so_far, outs({2})); }, {"[2]", "[2, 2]"}));
    strew::finish(p, so_far, outs({2, 2}));
  });
  EXPECT_EQ(counts.read(), (ints{4, 2, 0, 2}));
  EXPECT_EQ(positions.read(), (longs{1, 1, 4, 0}));
}

TEST_P(partial_results, stay_as_they_were_after_bad_input) {
  const auto items = place(floats{1, 2, 4});
  const auto ids = place(ints{0, 1, 2});
  const auto out = place(floats(2));
  run([&](const auto& p) {
    auto so_far = strew::make_partial<float>(p, {2}, strew::max{});
    const auto add = [&](const shape& extents, const strew::options& options) {
      strew::accumulate(p, items.view(extents), strew::by_index(ids.view({extents[0]})), so_far, options);
    };
    add({1}, {});
    if (where().stops_at_bad_ids()) {
      EXPECT_TRUE(throws_index_error([&] { add({3}, {}); }, 2, {"index"}));
    }
    EXPECT_TRUE(throws_shape_error([&] { add({1, 3}, {}); }, {"the partial result has shape [2]", "[1, 3]"}));
    EXPECT_TRUE(throws_error([&] { add({2}, strew::options().include_self()); }, {"include_self()"}));
    EXPECT_TRUE(throws_error([&] { add({2}, strew::options().keep_empty()); }, {"keep_empty()"}));
    EXPECT_TRUE(throws_shape_error([&] { strew::finish(p, so_far, items.view()); }, {"out has shape [3]", "[2]"}));
    EXPECT_TRUE(throws_shape_error([&] { strew::reset(p, so_far, -1); }, {"first_position", "-1"}));
    EXPECT_TRUE(throws_shape_error([&] { strew::merge(p, so_far, so_far); }, {"itself"}));
    auto other = strew::make_partial<float>(p, {2, 1}, strew::max{});
    EXPECT_TRUE(throws_shape_error([&] { strew::merge(p, so_far, other); }, {"[2]", "[2, 1]"}));
    EXPECT_EQ(so_far.next_position(), 1);

    other = std::move(so_far);
    EXPECT_TRUE(throws_error([&] { add({1}, {}); }, {"moved from"}));
    strew::finish(p, other, out.view());
  });
  EXPECT_EQ(out.read(), (floats{1, 0}));
}

TEST_P(partial_results, refuse_to_merge_overlapping_positions_only_where_those_matter) {
  const auto items = place(floats{1, 2});
  const auto ids = place(ints{0, 0});
  const auto out = place(floats(1));
  run([&](const auto& p) {
    const auto filled = [&](auto so_far, int64_t size) {
      strew::accumulate(p, items.view({size}), strew::by_index(ids.view({size})), so_far);
      return so_far;
    };
    auto into = filled(statistics(p, {1}, 5), 2);
    EXPECT_TRUE(throws_error([&] { strew::merge(p, into, filled(statistics(p, {1}, 6), 2)); }, {"both", "[6, 7)"}));
    EXPECT_TRUE(throws_error([&] { strew::merge(p, into, filled(statistics(p, {1}, 4), 2)); }, {"first_position"}));
    strew::merge(p, into, statistics(p, {1}, 6));
    EXPECT_EQ(into.next_position(), 7);

    auto largest = filled(strew::make_partial<float>(p, {1}, strew::max{}), 1);
    strew::merge(p, largest, filled(strew::make_partial<float>(p, {1}, strew::max{}), 2));
    strew::finish(p, largest, out.view());
  });
  EXPECT_EQ(out.read(), floats{2});
}

}  // namespace
}  // namespace strew_test
