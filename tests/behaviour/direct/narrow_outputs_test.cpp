// Outputs whose type is not the items': integers that may not hold a result, and types that would round a comparison.

#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "support/direct_test.hpp"

namespace strew_test {
namespace {

constexpr std::int64_t three_billion = 3'000'000'000;
constexpr std::int64_t beyond_doubles = 1'700'000'000'000'000'000;  // They are 256 apart there.

struct lesser {
  STREW_HOST_DEVICE std::int64_t operator()(std::int64_t a, std::int64_t b) const { return b < a ? b : a; }
};

class narrow_outputs : public direct_test {
 protected:
  using bytes = std::vector<std::uint8_t>;
  using doubles = std::vector<double>;
  using sizes = std::vector<std::uint64_t>;

  // Scatters `items` into `out` by `ids`.
  template <class Item, class Out, class Reducer>
  static void reduce_into(const std::vector<Item>& items, const ints& ids, const Out& out, const Reducer& reducer,
                          const strew::options& options = {}) {
    const buffer<Item> placed_items = place(items);
    const buffer<int> placed_ids = place(ids);
    run([&](const auto& policy) {
      strew::reduce(policy, placed_items.view(), strew::by_index(placed_ids.view()), out, reducer, options);
    });
  }

  // What one group of items makes of an old value.
  template <class Out, class Item, class Reducer>
  static Out reduced(const std::vector<Item>& items, const Reducer& reducer, Out old = {},
                     const strew::options& options = {}) {
    const buffer<Out> out = place(std::vector<Out>{old});
    reduce_into(items, ints(items.size()), out.view(), reducer, options);
    return out.read()[0];
  }

  const strew::options self = strew::options().include_self();
};

STREW_FOR_EACH_POLICY(narrow_outputs);

TEST_P(narrow_outputs, counts_must_fit) {
  EXPECT_EQ(reduced<std::uint8_t>(ints(255), strew::count{}), 255);
  EXPECT_TRUE(throws_error([&] { reduced<std::uint8_t>(ints(256), strew::count{}); }, {"out", "255", "256"}));
  EXPECT_TRUE(throws_error([&] { reduced<std::uint8_t>(ints(256), strew::count<std::uint8_t>{}); }, {"256"}));
  EXPECT_TRUE(throws_error([&] { reduced<std::uint8_t>(ints(256), strew::count{}, 0, strew::options().unchecked()); },
                           {"256"}));

  const buffer<std::uint8_t> out = place(bytes{1, 250});
  EXPECT_TRUE(throws_error(
      [&] {
        reduce_into(ints(7), {1, 1, 1, 0, 1, 1, 1}, out.view(), strew::count{}, self);
      },
      {"256"}));
  EXPECT_EQ(out.read(), (bytes{1, 250}));
  reduce_into(ints(6), {1, 1, 1, 0, 1, 1}, out.view(), strew::count{}, self);
  EXPECT_EQ(out.read(), (bytes{2, 255}));
}

TEST_P(narrow_outputs, maxima_must_fit) {
  EXPECT_EQ(reduced<int>(longs{5, -three_billion}, strew::max{}), 5);
  EXPECT_TRUE(throws_error([&] { reduced<int>(longs{5, three_billion}, strew::max{}); }, {"out", "3000000000"}));
  EXPECT_TRUE(throws_error([&] { reduced<int>(longs{5, three_billion}, strew::max<int>{}); }, {"3000000000"}));
  EXPECT_TRUE(throws_error([&] { reduced<int>(longs{-three_billion}, strew::max{}); }, {"-2147483648", "-3000000000"}));
  EXPECT_EQ(reduced<int>(longs{-three_billion}, strew::max{}, 7, self), 7);
}

TEST_P(narrow_outputs, a_bad_id_comes_before_a_result) {
  const buffer<int> out = place(ints{1, 2});
  const auto call = [&] { reduce_into(longs{three_billion, 4, 5}, {0, 7, 1}, out.view(), strew::max{}, self); };
  EXPECT_TRUE(throws_index_error(call, 1, {"7"}));
  EXPECT_EQ(out.read(), (ints{1, 2}));
}

TEST_P(narrow_outputs, means_must_fit) {
  EXPECT_EQ(reduced<std::uint8_t>(ints{-200, 711}, strew::mean{}), 255);
  EXPECT_TRUE(throws_error([&] { reduced<std::uint8_t>(ints{200, 400}, strew::mean{}); }, {"out", "300"}));
  EXPECT_TRUE(throws_error([&] { reduced<std::uint8_t>(ints{200, 400}, strew::mean<std::uint8_t>{}); }, {"300"}));
  EXPECT_TRUE(throws_error([&] { reduced<std::uint8_t>(ints{0, -1}, strew::mean{}); }, {"at least 0", "-1"}));
}

TEST_P(narrow_outputs, signed_and_unsigned_64_bit_integers_meet_exactly) {
  constexpr std::uint64_t top = std::numeric_limits<std::uint64_t>::max();
  EXPECT_EQ(reduced<std::int64_t>(sizes{3}, strew::max{}, -5, self), 3);
  EXPECT_TRUE(throws_error([&] { reduced<std::int64_t>(sizes{3, top}, strew::max{}); }, {"18446744073709551615"}));
  EXPECT_EQ(reduced<std::uint64_t>(longs{-1, -2}, strew::mean{}, top, self), top / 3 - 1);
  EXPECT_TRUE(throws_error([&] { reduced<std::uint64_t>(longs{-1, -2}, strew::mean{}); }, {"-2"}));
}

TEST_P(narrow_outputs, fused_sums_wrap_and_fused_counts_must_fit) {
  const buffer<std::uint8_t> sums = place(bytes{9});
  const buffer<std::uint8_t> counts = place(bytes{9});
  const auto call = [&](std::size_t n) {
    reduce_into(ints(n, 3), ints(n), strew::outputs(sums.view(), counts.view()),
                strew::fuse(strew::sum{}, strew::count{}), strew::options().keep_empty());
  };
  EXPECT_TRUE(throws_error([&] { call(300); }, {"output 1", "300"}));
  EXPECT_EQ(sums.read(), bytes{9});
  EXPECT_EQ(counts.read(), bytes{9});
  call(100);
  EXPECT_EQ(sums.read(), bytes{300 - 256});
  EXPECT_EQ(counts.read(), bytes{100});
}

TEST_P(narrow_outputs, the_results_of_empty_groups_must_fit) {
  EXPECT_EQ(reduced<std::uint8_t>(ints{}, strew::if_empty(strew::mean{}, 255)), 255);
  EXPECT_TRUE(
      throws_error([&] { reduced<std::uint8_t>(ints{}, strew::if_empty(strew::mean{}, -1)); }, {"if_empty", "-1"}));
  EXPECT_TRUE(throws_error([&] { reduced<std::uint8_t>(ints{300}, strew::if_empty(strew::mean{}, 0)); }, {"300"}));

  const auto least = strew::monoid(lesser{}, three_billion);
  EXPECT_EQ(reduced<int>(longs{8, 4}, least), 4);
  EXPECT_TRUE(throws_error([&] { reduced<int>(longs{}, least); }, {"3000000000"}));
}

TEST_P(narrow_outputs, index_put_checks_the_items_that_stay) {
  const buffer<int> ids = place(ints{2, 0, 2});
  for (const std::size_t rows : {3U, 3000U}) {
    ints expected(rows, 9);
    const buffer<int> out = place(expected);
    const auto put = [&](const longs& items) {
      const buffer<std::int64_t> src = place(items);
      run([&](const auto& policy) { strew::index_put(policy, src.view(), ids.view(), out.view()); });
    };
    EXPECT_TRUE(throws_error([&] { put({1, 2, three_billion}); }, {"3000000000"}));
    EXPECT_EQ(out.read(), expected);
    put({three_billion, 2, 1});
    expected[0] = 2;
    expected[2] = 1;
    EXPECT_EQ(out.read(), expected);
  }
}

TEST_P(narrow_outputs, a_partial_result_is_checked_when_it_is_finished) {
  const buffer<int> zeros = place(ints(200));
  const buffer<std::uint8_t> out = place(bytes{0});
  const auto count_twice = [&](const auto& policy) {
    auto total = strew::make_partial<int, std::uint8_t>(policy, {1}, strew::count{});
    auto part = strew::make_partial<int, std::uint8_t>(policy, {1}, strew::count{});
    for (auto* each : {&total, &part}) strew::accumulate(policy, zeros.view(), strew::by_index(zeros.view()), *each);
    strew::merge(policy, total, part);
    strew::finish(policy, total, out.view());
  };
  EXPECT_TRUE(throws_error([&] { run(count_twice); }, {"400"}));
}

TEST_P(narrow_outputs, positions_come_from_the_items_own_type) {
  const buffer<double> value = place(doubles{0});
  const buffer<int> position = place(ints{-1});
  const auto out = strew::outputs(value.view(), position.view());
  reduce_into(longs{beyond_doubles, beyond_doubles + 1}, {0, 0}, out, strew::argmax{});
  EXPECT_EQ(position.read(), ints{1});
  EXPECT_EQ(value.read(), doubles{1.7e18});
  reduce_into(longs{beyond_doubles, beyond_doubles + 1}, {0, 0}, out, strew::argmax{}, self);
  EXPECT_EQ(position.read(), ints{1});
  reduce_into(longs{beyond_doubles - 1, beyond_doubles}, {0, 0}, out, strew::argmax{}, self);
  EXPECT_EQ(position.read(), ints{2});  // The old value wins its tie.
}

TEST_P(narrow_outputs, an_old_value_is_not_rounded_to_the_items_type) {
  constexpr std::int64_t top = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(reduced<std::int64_t>(doubles{1.7e18}, strew::min{}, beyond_doubles - 1, self), beyond_doubles - 1);
  EXPECT_EQ(reduced<std::int64_t>(doubles{1.7e18}, strew::min{}, beyond_doubles + 1, self), beyond_doubles);
  EXPECT_EQ(reduced<std::int64_t>(doubles{1e30}, strew::min{}, top - 1, self), top - 1);
  EXPECT_EQ(reduced<std::int64_t>(doubles{1e30}, strew::min{}), top);  // Floating results saturate.
}

TEST_P(narrow_outputs, gradients_go_to_the_exact_winners) {
  const buffer<std::int64_t> items = place(longs{beyond_doubles, beyond_doubles + 1, beyond_doubles + 1});
  const buffer<int> ids = place(ints(3));
  const buffer<float> upstream = place(floats{1});
  const auto gradient = [&](const strew::options& options) {
    return result(floats(3), [&](const auto& policy, const buffer<float>& out) {
      strew::reduce_backward(policy, items.view(), strew::by_index(ids.view()), strew::none, upstream.view(),
                             out.view(), strew::max{}, options);
    });
  };
  EXPECT_EQ(gradient({}), (floats{0, 1, 0}));
  EXPECT_EQ(gradient(strew::options().split_ties()), (floats{0, 0.5, 0.5}));
}

TEST_P(narrow_outputs, a_spread_of_integers_survives_an_offset_beyond_doubles) {
  const buffer<int> ids = place(ints(3));
  const buffer<float> upstream = place(floats{1});
  for (const std::int64_t middle :
       {beyond_doubles, -beyond_doubles - 128, std::numeric_limits<std::int64_t>::max() - 3}) {
    const longs times{middle - 3, middle, middle + 3};
    EXPECT_NEAR(reduced<double>(times, strew::variance{}), 9, 1e-9);
    const buffer<std::int64_t> items = place(times);
    const floats gradient = result(floats(3), [&](const auto& policy, const buffer<float>& out) {
      strew::reduce_backward(policy, items.view(), strew::by_index(ids.view()), strew::none, upstream.view(),
                             out.view(), strew::variance{});
    });
    EXPECT_FLOAT_EQ(gradient[0], -3);
    EXPECT_FLOAT_EQ(gradient[2], 3);
  }
}

}  // namespace
}  // namespace strew_test
