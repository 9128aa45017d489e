// quantile, top_k, argsort and their gradients, against stable sorts of each group.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

using reals = std::vector<double>;

constexpr double unordered = std::numeric_limits<double>::quiet_NaN();
constexpr double unbounded = std::numeric_limits<double>::infinity();

// Items of the shape [outer, n, inner], in m groups along axis 1, and what the verbs must make of them.
struct order_case {
  std::int64_t outer, n, inner, m;
  reals values = {};
  longs ids = {};  // Of each item, or of each value. One that is out of range drops it.

  shape extents(std::int64_t rows) const { return {outer, rows, inner}; }
  std::size_t size(std::int64_t rows) const { return to_size(outer * rows * inner); }

  // Halves repeat, and are exact in every floating type.
  void draw_values(random_source& random, std::int64_t spread, double special) {
    values.resize(size(n));
    for (double& value : values) {
      value = random.chance(special) ? random.one_of({unordered, -unordered, unbounded, -unbounded, -0.0, 0.0})
                                     : static_cast<double>(random.between(-spread, spread)) / 2;
    }
  }

  // Calls f(at, value, lists) for each column. `lists` has the sorted positions of each group, and then the dropped
  // ones. at(row, rows) is the column's place in an array with so many rows.
  template <class F>
  void for_each_column(bool descends, F f) const {
    for (std::int64_t k = 0; k < outer * inner; ++k) {
      const auto at = [&](std::int64_t row, std::int64_t rows) {
        return to_size((k / inner * rows + row) * inner + k % inner);
      };
      const auto value = [&](std::int64_t i) { return values[at(i, n)]; };
      std::vector<longs> lists(to_size(m + 1));
      for (std::int64_t i = 0; i < n; ++i) {
        const std::int64_t id = ids[ids.size() == values.size() ? at(i, n) : to_size(i)];
        lists[to_size(id >= 0 && id < m ? id : m)].push_back(i);
      }
      std::for_each(lists.begin(), lists.end() - 1, [&](longs& list) {
        std::stable_sort(list.begin(), list.end(), [&](std::int64_t a, std::int64_t b) {
          if (descends) std::swap(a, b);
          return value(a) < value(b) || (std::isnan(value(b)) && !std::isnan(value(a)));
        });
      });
      f(at, value, lists);
    }
  }

  // Also the gradient of the sum of out[k] * (k + 1).
  reals quantiles(double q, reals& gradient) const {
    reals out(size(m));
    gradient.assign(size(n), 0);
    for_each_column(false, [&](auto at, auto value, const std::vector<longs>& lists) {
      for (std::int64_t g = 0; g < m; ++g) {
        const longs& list = lists[to_size(g)];
        if (list.empty()) continue;
        const double place = static_cast<double>(list.size() - 1) * (std::isnan(value(list.back())) ? 1 : q);
        const std::int64_t low = list[static_cast<std::size_t>(std::floor(place))];
        const std::int64_t high = list[static_cast<std::size_t>(std::ceil(place))];
        const double t = place - std::floor(place);
        out[at(g, m)] = t == 0 ? value(low) : (1 - t) * value(low) + t * value(high) + 0.0;
        gradient[at(high, n)] = t * static_cast<double>(at(g, m) + 1);
        gradient[at(low, n)] = (1 - t) * static_cast<double>(at(g, m) + 1);
      }
    });
    return out;
  }

  reals largest(std::int64_t k, longs& positions) const {
    reals out(size(m * k));
    positions.assign(out.size(), n);
    for_each_column(true, [&](auto at, auto value, const std::vector<longs>& lists) {
      for (std::int64_t g = 0; g < m; ++g) {
        const longs& list = lists[to_size(g)];
        for (std::int64_t r = 0; r < std::min(k, length(list)); ++r)
          out[at(g * k + r, m * k)] = value(positions[at(g * k + r, m * k)] = list[to_size(r)]);
      }
    });
    return out;
  }

  longs sorted() const {
    longs positions(size(n));
    for_each_column(false, [&](auto at, auto /*value*/, const std::vector<longs>& lists) {
      std::int64_t row = 0;
      for (const longs& list : lists) {
        for (const std::int64_t position : list) positions[at(row++, n)] = position;
      }
    });
    return positions;
  }
};

template <class To, class From>
std::vector<To> each_as(const std::vector<From>& values) {
  std::vector<To> converted;
  converted.reserve(values.size());
  for (const From& value : values) converted.push_back(static_cast<To>(value));
  return converted;
}

// NaN equals NaN. Where zeros are `signed`, +0 differs from -0.
testing::AssertionResult are_same_reals(const reals& actual, const reals& expected, bool are_signed = true) {
  for (std::size_t k = 0; k < expected.size(); ++k) {
    const double a = actual.at(k);
    const double b = expected[k];
    if (std::isnan(b) ? std::isnan(a) : a == b && (!are_signed || std::signbit(a) == std::signbit(b))) continue;
    return testing::AssertionFailure() << "element " << k << " is " << a << ", not " << b;
  }
  return testing::AssertionSuccess();
}

class ordering : public direct_test {
 protected:
  static constexpr int stale = 7;

  static strew::options along_rows() { return strew::options().dim(1).skip_out_of_range(); }

  template <class T>
  static buffer<T> stale_array(std::size_t size) {
    return place(std::vector<T>(size, static_cast<T>(stale)));
  }

  // A q that is a multiple of 1/8 makes all results exact.
  template <class Out = float, class Items, class Groups>
  static void expect_quantiles(const order_case& c, const Items& items, const Groups& groups, double q) {
    const buffer<Out> out = stale_array<Out>(c.size(c.m));
    run([&](const auto& policy) { strew::quantile(policy, items, groups, out.view(c.extents(c.m)), q, along_rows()); });
    reals gradient;
    EXPECT_TRUE(are_same_reals(each_as<double>(out.read()), c.quantiles(q, gradient), q == 0 || q == 1)) << "q = " << q;
  }

  template <class Items, class Groups>
  static void expect_quantile_gradient(const order_case& c, const Items& items, const Groups& groups, double q) {
    floats grads(c.size(c.m));
    for (std::size_t k = 0; k < grads.size(); ++k) grads[k] = static_cast<float>(k + 1);
    const buffer<float> grad_out = place(grads);
    const buffer<float> grad_items = stale_array<float>(c.size(c.n));
    run([&](const auto& policy) {
      strew::quantile_backward(policy, items, groups, grad_out.view(c.extents(c.m)), grad_items.view(c.extents(c.n)), q,
                               along_rows());
    });
    reals gradient;
    c.quantiles(q, gradient);
    EXPECT_TRUE(are_same_reals(each_as<double>(grad_items.read()), gradient)) << "the gradient, q = " << q;
  }

  template <class Out = float, class Items, class Groups>
  static void expect_top_k(const order_case& c, const Items& items, const Groups& groups, std::int64_t k) {
    const shape extents{c.outer, c.m, k, c.inner};
    const buffer<Out> values = stale_array<Out>(c.size(c.m * k));
    const buffer<std::int64_t> positions = stale_array<std::int64_t>(c.size(c.m * k));
    run([&](const auto& policy) {
      strew::top_k(policy, items, groups, strew::outputs(values.view(extents), positions.view(extents)), along_rows());
    });
    longs expected;
    EXPECT_TRUE(are_same_reals(each_as<double>(values.read()), c.largest(k, expected))) << "k = " << k;
    EXPECT_TRUE(positions.read() == expected) << "k = " << k;
  }

  template <class Items, class Groups>
  static void expect_sorted(const order_case& c, const Items& items, const Groups& groups) {
    const buffer<std::int64_t> positions = stale_array<std::int64_t>(c.size(c.n));
    run([&](const auto& policy) {
      strew::argsort(policy, items, groups, positions.view(c.extents(c.n)), along_rows());
    });
    EXPECT_TRUE(positions.read() == c.sorted());
  }

  template <class Items, class Groups>
  static void expect_all(random_source& random, const order_case& c, const Items& items, const Groups& groups) {
    SCOPED_TRACE(testing::PrintToString(c.extents(c.n)) + " in " + std::to_string(c.m) + " groups");
    const double q = static_cast<double>(random.between(0, 8)) / 8;
    expect_quantiles(c, items, groups, q);
    expect_quantile_gradient(c, items, groups, q);
    expect_top_k(c, items, groups, random.one_of({0, 1, 2, 5, 24}));
    expect_sorted(c, items, groups);
  }

  static order_case some_case(random_source& random, std::int64_t n, std::int64_t m, bool drops) {
    order_case c{random.between(1, 2), n, random.one_of({1, 1, 3}), m};
    c.draw_values(random, random.one_of({2, 100}), random.one_of({0.0, 0.02, 0.5}));
    for (std::int64_t i = 0; i < n; ++i) c.ids.push_back(drops ? random.between(-1, m) : random.between(0, m - 1));
    return c;
  }

  static longs offsets_of(const order_case& c) {
    longs offsets;
    for (std::int64_t g = 0; g <= c.m; ++g)
      offsets.push_back(std::lower_bound(c.ids.begin(), c.ids.end(), g) - c.ids.begin());
    return offsets;
  }

  // The values are in ascending order, and far apart in the type's range.
  template <class T>
  static void expect_order_of(const std::vector<T>& ascending) {
    const std::int64_t n = 3 * length(ascending);
    std::vector<T> items;
    order_case c{1, n, 1, 1};
    c.ids.resize(to_size(n));
    for (std::int64_t i = 0; i < n; ++i) {
      items.push_back(ascending[to_size((n - i) * 11) % ascending.size()]);
      c.values.push_back(static_cast<double>(to_size((n - i) * 11) % ascending.size()));
    }
    const buffer<T> placed = place(items);
    const buffer<T> values = place(items);
    const buffer<std::int64_t> positions = stale_array<std::int64_t>(items.size());
    run([&](const auto& policy) {
      strew::top_k(policy, placed.view(), strew::by_size(n),
                   strew::outputs(values.view({1, n}), positions.view({1, n})));
    });
    longs expected;
    const reals ranks = c.largest(n, expected);
    EXPECT_EQ(positions.read(), expected) << sizeof(T) << " bytes";
    const std::vector<T> largest = values.read();
    for (std::size_t k = 0; k < largest.size(); ++k) {
      const T wanted = ascending[static_cast<std::size_t>(ranks[k])];
      EXPECT_TRUE(largest[k] == wanted || (std::isnan(+largest[k]) && std::isnan(+wanted))) << "rank " << k;
    }
  }

  template <class T>
  static std::vector<T> floating_landmarks() {
    using limits = std::numeric_limits<T>;
    return {-limits::infinity(),    limits::lowest(),
            -1 - limits::epsilon(), -1,
            -limits::denorm_min(),  0,
            limits::denorm_min(),   1,
            1 + limits::epsilon(),  (limits::max)(),
            limits::infinity(),     -limits::quiet_NaN()};
  }
};

STREW_FOR_EACH_POLICY(ordering);

TEST_P(ordering, matches_stable_sorts_by_unsorted_ids) {
  random_source random("unsorted");
  for (std::int64_t round = 0; round < 4 + 60 / where().slowdown(); ++round) {
    order_case c = some_case(random, round == 0 ? 0 : random.between(1, 600),
                             round == 1 ? 0 : random.one_of({1, 4, 50, 900}), true);
    const bool has_lines = round % 3 == 2;
    while (has_lines && c.ids.size() < c.values.size()) c.ids.push_back(random.between(-1, c.m));
    const buffer<float> items = place(each_as<float>(c.values));
    const buffer<std::int64_t> ids = place(c.ids);
    expect_all(random, c, items.view(c.extents(c.n)),
               strew::by_index(has_lines ? ids.view(c.extents(c.n)) : ids.view(), c.m));
  }
}

TEST_P(ordering, takes_every_kind_of_groups) {
  random_source random("kinds");
  for (const std::int64_t m : {6, 300}) {
    order_case c = some_case(random, 120, m, true);
    const buffer<float> placed = place(each_as<float>(c.values));
    const auto items = placed.view(c.extents(c.n));
    const auto expect = [&](const auto& groups) {
      expect_quantiles(c, items, groups, 0.5);
      expect_sorted(c, items, groups);
    };
    const auto expect_planned = [&](const auto& groups) {
      run([&](const auto& policy) { expect(strew::make_plan(policy, groups, strew::options().skip_out_of_range())); });
    };
    expect_planned(strew::by_index(place(c.ids).view(), m));

    std::sort(c.ids.begin(), c.ids.end());
    expect(strew::by_sorted_index(place(c.ids).view(), m));
    expect(strew::by_offsets(place(offsets_of(c)).view()));
    expect_planned(strew::by_offsets(place(offsets_of(c)).view()));

    for (std::int64_t& id : c.ids) id = std::clamp<std::int64_t>(id, 0, m - 1);
    longs entries = offsets_of(c);
    expect(strew::by_starts(place(entries).view({m})));
    for (std::size_t g = 0; g < to_size(m); ++g) entries[g] = entries[g + 1] - entries[g];
    expect(strew::by_lengths(place(entries).view({m})));

    c.m = 24;
    for (std::size_t i = 0; i < c.ids.size(); ++i) c.ids[i] = static_cast<std::int64_t>(i / 5);
    expect(strew::by_size(5));
  }
}

TEST_P(ordering, leaves_out_lazy_items_that_are_dropped) {
  random_source random("lazy");
  for (const double dropped : {0.0, 0.3, 1.0}) {
    order_case c = some_case(random, 150, 7, true);
    const longs index = c.ids;
    const buffer<float> table = place(each_as<float>(c.values));
    const order_case stored = c;
    ints rows;
    for (std::int64_t i = 0; i < c.n; ++i) {
      rows.push_back(random.chance(dropped) ? 0 : static_cast<int>(random.between(1, c.n - 1)));
      if (rows.back() == 0) c.ids[to_size(i)] = -1;
      for (std::int64_t k = 0; k < c.outer * c.inner; ++k) {
        const auto at = [&](std::int64_t row) { return to_size((k / c.inner * c.n + row) * c.inner + k % c.inner); };
        c.values[at(i)] = stored.values[at(rows.back())];
      }
    }
    const buffer<int> looked_up = place(rows);
    expect_all(random, c, strew::gathered(table.view(c.extents(c.n)), strew::padded(looked_up.view(), 0)),
               strew::by_index(place(index).view(), c.m));
  }
}

TEST_P(ordering, takes_an_expression_over_a_graph) {
  const buffer<int> source = place(ints{0, 1, 2, 3, 1, 3});
  const buffer<int> target = place(ints{2, 0, 2, 2, 3, 0});
  const buffer<float> x = place(floats{1, 2, 4, 8});
  const floats medians = result(floats(4, stale), [&](const auto& policy, const buffer<float>& out) {
    const auto graph = strew::make_graph(policy, source.view(), target.view(), 4);
    strew::median(policy, strew::gathered(x.view(), graph.sources()) - strew::expanded(x.view(), graph.targets()),
                  graph.targets(), out.view());
  });
  EXPECT_EQ(medians, (floats{4, 0, 0, -6}));
}

// On the CPU, threads share a hub, then split its columns, and then take whole batches. CUDA takes two rounds for the
// wide rows.
TEST_P(ordering, takes_a_hub_among_tiny_groups_and_wide_rows) {
  random_source random("hubs");
  const bool is_slow = where().slowdown() > 1;
  for (order_case c :
       {order_case{1, is_slow ? 6000 : 50'000, 2, 3000}, order_case{1, 1500, 45, 20}, order_case{12, 800, 1, 20}}) {
    c.draw_values(random, 1000, 0);
    c.values[to_size(c.inner * 700)] = unordered;
    for (std::int64_t i = 0; i < c.n; ++i) c.ids.push_back(i % 4 == 1 ? random.between(-1, c.m) : 11);
    const buffer<float> placed = place(each_as<float>(c.values));
    const buffer<std::int64_t> ids = place(c.ids);
    const auto items = placed.view(c.extents(c.n));
    const auto groups = strew::by_index(ids.view(), c.m);
    expect_quantiles(c, items, groups, 0.375);
    if (is_slow && c.n < 6000) continue;
    expect_quantile_gradient(c, items, groups, 0.375);
    expect_top_k(c, items, groups, 3);
    expect_sorted(c, items, groups);
  }
}

// On the CPU, a bound then passes over most items, none of them, or all but the first of equals.
TEST_P(ordering, finds_the_few_largest_of_many_in_any_order) {
  random_source random("few of many");
  const std::int64_t n = where().slowdown() > 1 ? 1000 : 80'000;
  for (const int slope : {0, 1, -1}) {
    order_case c{1, n, 1, 2};
    c.draw_values(random, slope == 0 ? 1 : 5, slope < 0 ? 0.0001 : 0);
    for (std::int64_t i = 0; i < n; ++i) {
      c.values[to_size(i)] += static_cast<double>(slope * i);
      c.ids.push_back(i % 8 == 0 ? 0 : 1);
    }
    const buffer<float> items = place(each_as<float>(c.values));
    const buffer<std::int64_t> ids = place(c.ids);
    for (const int k : {1, 20}) expect_top_k(c, items.view(c.extents(n)), strew::by_index(ids.view(), c.m), k);
  }
}

TEST_P(ordering, takes_any_strides) {
  const buffer<float> items = place(floats{3, 1, 2, 4, 9, 7, 8, 5});
  const buffer<float> values = stale_array<float>(8);
  const buffer<std::int64_t> positions = stale_array<std::int64_t>(8);
  const buffer<float> grads = place(floats{1, 2, 3, 4, 5, 6, 7, 8});
  const auto by_columns = [](const auto& array) { return strew::view(array.data(), {2, 2, 2}, {1, 2, 4}); };
  const floats gradient = result(floats(8, stale), [&](const auto& policy, const buffer<float>& out) {
    strew::top_k(policy, strew::view(items.data() + 3, {4, 2}, {-1, 4}), strew::by_size(2),
                 strew::outputs(by_columns(values), by_columns(positions)));
    strew::top_k_backward(policy, by_columns(positions), strew::by_size(2), grads.view({2, 2, 2}), out.view({4, 2}));
  });
  EXPECT_EQ(values.read(), (floats{4, 3, 2, 1, 8, 9, 5, 7}));
  EXPECT_EQ(positions.read(), (longs{0, 3, 1, 2, 1, 3, 0, 2}));
  EXPECT_EQ(gradient, (floats{1, 4, 3, 2, 7, 8, 5, 6}));
}

TEST_P(ordering, knows_the_whole_range_of_each_type) {
  expect_order_of(floating_landmarks<float>());
  expect_order_of(floating_landmarks<double>());
  const reals landmarks{-unbounded, -60000, -1, -0x1p-24, 0, 0x1p-24, 1, 60000, unbounded, unordered};
  expect_order_of(each_as<strew::half>(landmarks));
  expect_order_of<std::int8_t>({-128, -1, 0, 1, 127});
  expect_order_of<std::int64_t>({INT64_MIN, INT64_MIN + 1, -1, 0, std::int64_t{1} << 32, INT64_MAX - 1, INT64_MAX});
#if !defined(__CUDACC__)  // The keys are the same on both back ends.
  expect_order_of(floating_landmarks<long double>());
  expect_order_of(each_as<strew::bfloat16>(landmarks));
  expect_order_of<std::uint32_t>({0, 1, 1U << 31, UINT32_MAX});
#endif
}

TEST_P(ordering, interpolates_without_overflow_and_keeps_exact_ranks) {
  constexpr double huge = (std::numeric_limits<double>::max)();
  const buffer<double> items =
      place(reals{-huge, huge, unbounded, unbounded, 1, unbounded, -unbounded, unbounded, -0.0});
  const buffer<std::int64_t> integers =
      place(longs{INT64_MIN, INT64_MIN + 2, -1, -2, 1, 2, -9, INT64_MAX, INT64_MAX - 1});
  const buffer<std::int64_t> starts = place(longs{0, 2, 4, 6, 8});
  const buffer<double> medians = stale_array<double>(5);
  const buffer<std::int64_t> rounded = stale_array<std::int64_t>(5);
  run([&](const auto& policy) {
    strew::median(policy, items.view(), strew::by_starts(starts.view()), medians.view());
    strew::median(policy, integers.view(), strew::by_starts(starts.view()), rounded.view());
  });
  EXPECT_TRUE(are_same_reals(medians.read(), {0, unbounded, unbounded, unordered, -0.0}));
  EXPECT_EQ(rounded.read(), (longs{INT64_MIN + 1, -2, 1, INT64_MAX / 2 - 4, INT64_MAX - 1}));
}

TEST_P(ordering, has_gradients_that_match_finite_differences) {
  random_source random("differences");
  constexpr std::int64_t n = 9;
  floats values;
  for (std::int64_t i = 0; i < n; ++i)
    values.push_back(static_cast<float>(i * 4 % n) + static_cast<float>(random.fraction()) / 2);
  const buffer<std::int64_t> offsets = place(longs{1, 7, 7, 9});
  const auto groups = strew::by_offsets(offsets.view());
  const floats weights{1, -2, 3, 4, 5, -6, 7, 8, 9};
  const buffer<float> grads = place(weights);
  const buffer<std::int64_t> positions = stale_array<std::int64_t>(9);

  for (const bool is_top_k : {false, true}) {
    const auto loss = [&](std::size_t moved, float step) {
      floats given = values;
      given[moved] += step;
      const buffer<float> items = place(given);
      const floats out = result(floats(9), [&](const auto& policy, const buffer<float>& to) {
        if (is_top_k)
          return strew::top_k(policy, items.view(), groups, strew::outputs(to.view({3, 3}), positions.view({3, 3})));
        strew::quantile(policy, items.view(), groups, to.view({3}), 0.3);
      });
      return std::inner_product(out.begin(), out.end(), weights.begin(), 0.0);
    };
    const double unmoved = loss(0, 0);
    const buffer<float> items = place(values);
    const floats gradient = result(floats(n, stale), [&](const auto& policy, const buffer<float>& out) {
      if (is_top_k)
        return strew::top_k_backward(policy, positions.view({3, 3}), groups, grads.view({3, 3}), out.view());
      strew::quantile_backward(policy, items.view(), groups, grads.view({3}), out.view(), 0.3);
    });
    for (std::size_t i = 0; i < values.size(); ++i)
      EXPECT_NEAR(gradient[i], (loss(i, 0.125F) - unmoved) * 8, 1e-3) << i;
  }
}

TEST_P(ordering, sorts_by_ids_of_any_size) {
  const buffer<float> items = place(floats{4, 3, 2, 1, 0});
  const buffer<std::int64_t> ids =
      place(longs{std::int64_t{1} << 60, 5, std::int64_t{1} << 60, 5, std::int64_t{1} << 40});
  const buffer<std::int64_t> positions = stale_array<std::int64_t>(5);
  run([&](const auto& policy) { strew::argsort(policy, items.view(), strew::by_index(ids.view()), positions.view()); });
  EXPECT_EQ(positions.read(), (longs{3, 1, 4, 2, 0}));
}

TEST_P(ordering, keeps_empty_groups_and_loses_nothing_to_an_error) {
  const auto keep = strew::options().keep_empty();
  const buffer<std::int8_t> values = stale_array<std::int8_t>(6);
  const buffer<std::int64_t> positions = stale_array<std::int64_t>(6);
  const auto call = [&](const longs& given, const longs& bounds) {
    const buffer<std::int64_t> items = place(given);
    const buffer<std::int64_t> offsets = place(bounds);
    run([&](const auto& policy) {
      strew::top_k(policy, items.view(), strew::by_offsets(offsets.view()),
                   strew::outputs(values.view({3, 2}), positions.view({3, 2})), keep);
    });
  };
  EXPECT_TRUE(throws_error([&] { call({1, 300, 2, 3}, {0, 3, 3, 4}); }, {"300", "127"}));
  EXPECT_TRUE(throws_index_error([&] { call({1, 2, 3, 4}, {0, 3, 2, 4}); }, 2, {"offsets"}));
  EXPECT_EQ(each_as<int>(values.read()), ints(6, stale));
  EXPECT_EQ(positions.read(), longs(6, stale));
  call({1, -300, 2, 3}, {0, 3, 3, 4});
  EXPECT_EQ(each_as<int>(values.read()), (ints{2, 1, stale, stale, 3, 0}));
  EXPECT_EQ(positions.read(), (longs{2, 0, 4, 4, 3, 4}));

  const buffer<float> items = place(floats{1, 2});
  const buffer<std::int64_t> ids = place(longs{1, 1});
  EXPECT_EQ(result({5, 6},
                   [&](const auto& policy, const buffer<float>& out) {
                     strew::median(policy, items.view(), strew::by_index(ids.view()), out.view(), keep);
                   }),
            (floats{5, 1.5F}));
}

TEST_P(ordering, names_what_is_wrong) {
  const buffer<float> items = place(floats(129));
  const buffer<float> out = place(floats(129));
  const buffer<std::int64_t> positions = place(longs(129));
  const buffer<std::int8_t> narrow = place(std::vector<std::int8_t>(129));
  const buffer<std::int64_t> ids = place(longs{0, 2, -1});
  const auto attempt = [](auto call) { return [call] { run(call); }; };
  const auto quantile = [&](double q, const buffer<float>& to, strew::options asked = {}) {
    return attempt([&, q, to, asked](const auto& policy) {
      strew::quantile(policy, items.view({3}), strew::by_index(ids.view()), to.view({2}), q, asked);
    });
  };
  EXPECT_TRUE(throws_error(quantile(1.01, out), {"q is 1.01", "[0, 1]"}));
  EXPECT_TRUE(throws_error(quantile(-1e-9, out), {"q is -1e-09"}));
  EXPECT_TRUE(throws_error(quantile(unordered, out), {"q is nan"}));
  EXPECT_TRUE(throws_error(quantile(0.5, out, strew::options().include_self()), {"include_self()"}));
  EXPECT_TRUE(throws_shape_error(quantile(0.5, items), {"overlap"}));
  EXPECT_TRUE(throws_index_error(quantile(0.5, out), 1, {"index[1] = 2"}));
  EXPECT_TRUE(throws_index_error(attempt([&](const auto& policy) {
                                   strew::argsort(policy, items.view({3}), strew::by_index(ids.view()),
                                                  positions.view({3}));
                                 }),
                                 2, {"index[2] = -1"}));

  constexpr std::int64_t too_many = std::int64_t{1} << 32;
  EXPECT_TRUE(throws_error(attempt([&](const auto& policy) {
                             strew::median(policy, strew::view(items.data(), {too_many}, {0}), strew::by_size(too_many),
                                           out.view({1}));
                           }),
                           {"4294967296 items", "under 2^32"}));

  const auto top_k = [&](const auto& places, const shape& extents) {
    return attempt([&, places, extents](const auto& policy) {
      strew::top_k(policy, items.view({128}), strew::by_size(64), strew::outputs(out.view(extents), places));
    });
  };
  EXPECT_TRUE(throws_shape_error(top_k(narrow.view({2, 3}), {2, 3}), {"at most 127", "128 items"}));
  EXPECT_TRUE(throws_shape_error(top_k(positions.view({2}), {2}), {"values has shape [2]", "[groups, k]"}));
  EXPECT_TRUE(throws_shape_error(top_k(positions.view({2, 4}), {2, 3}), {"positions has shape [2, 4]"}));

  const auto argsort = [&](std::int64_t n) {
    run([&](const auto& policy) { strew::argsort(policy, items.view({n}), strew::by_size(n), narrow.view({n})); });
  };
  EXPECT_TRUE(throws_shape_error([&] { argsort(129); }, {"at most 127", "129 items"}));
  argsort(128);
  EXPECT_EQ(narrow.read()[127], 127);
}

}  // namespace
}  // namespace strew_test
