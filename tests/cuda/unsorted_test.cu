// Each way that unsorted ids take: the merge sort, the radix sort, atomics at any width, and sums in fixed point.

#include <cmath>
#include <limits>

#include "cuda/device_test.cuh"
#include "support/generators.hpp"

namespace strew_test {
namespace {

class unsorted_ids : public device_test {
 protected:
  static constexpr std::int64_t tile = strew::detail::gpu::sort_tile;
  static constexpr std::int64_t most_small = strew::detail::gpu::most_small_ids;

  void expect_agreement(const char* name, const outline& sizes, const phrasing& how) {
    const operation& op = find_operation(name);
    problem task = random_problem(random, op, sizes, how.kind);
    maybe_use_old_values(random, op, task);
    staged_call call(device(), op, std::move(task), how);
    EXPECT_TRUE(matches_reference(call, device()));
  }

  // `count` lines, each with ids of its own.
  static outline lines(std::int64_t count, std::int64_t n, std::int64_t m) {
    return {{count, n}, {count, n}, 1, m, skew::power_law, true};
  }

  longs random_ids(std::int64_t n, std::int64_t m) {
    longs ids(to_size(n));
    for (std::int64_t& id : ids) id = random.between(0, m - 1);
    return ids;
  }

  // The default sum of each list, with the lists' items interleaved.
  static floats sums_of(const std::vector<floats>& groups) {
    floats items;
    longs ids;
    for (std::size_t k = 0, before = SIZE_MAX; items.size() != before; ++k) {
      before = items.size();
      for (std::size_t g = 0; g < groups.size(); ++g) {
        if (k >= groups[g].size()) continue;
        items.push_back(groups[g][k]);
        ids.push_back(static_cast<std::int64_t>(g));
      }
    }
    const auto out = place(floats(groups.size(), -77));
    strew::scatter(strew::cuda::par, place(items).view(), place(ids).view(), out.view());
    return out.read();
  }

  random_source random{testing::UnitTest::GetInstance()->current_test_info()->name()};
};

// A plan always sorts, and `last` shows whether equal ids have kept their order.
TEST_F(unsorted_ids, sort_stably_with_no_merge_one_and_two) {
  for (const std::int64_t n : {tile, tile + 1, 8 * tile, 8 * tile + 1, most_small}) {
    outline sizes = rows(n, n / 3, 1, n % 2 == 0 ? skew::uniform : skew::hub);
    sizes.drops_items = true;
    expect_agreement("last_int64", sizes, {group_kind::index, true});
  }
}

TEST_F(unsorted_ids, sort_lines_that_straddle_tiles_and_merges) {
  for (const outline& sizes : {lines(2000, 1, 2), lines(700, 11, 5), lines(5, 3 * tile - 1, 300)})
    expect_agreement("last_int64", sizes, {group_kind::index, true});
}

TEST_F(unsorted_ids, sort_the_lines_of_a_large_call_by_radix) {
  expect_agreement("last_int64", lines(2, most_small / 2 + 1, 100), {group_kind::index, true});
}

TEST_F(unsorted_ids, are_checked_by_the_kernels_of_a_large_call) {
  longs given(most_small + 1, 1);
  given[70'000] = 2;
  given.back() = -1;
  const auto ids = place(given);
  const auto items = place(floats(given.size(), 1));
  const auto out = place(floats{5, 5});
  const auto plan = [&] { strew::make_plan(strew::cuda::par, strew::by_index(ids.view(), 2)); };
  const auto add = [&] { strew::scatter(strew::cuda::par, items.view(), ids.view(), out.view()); };
  EXPECT_TRUE(throws_index_error(plan, 70'000, {"index"}));
  EXPECT_TRUE(throws_index_error(add, 70'000, {"index"}));
  EXPECT_EQ(out.read(), (floats{5, 5}));
}

// Under par the sort of a large call looks at the ids first, so its passes differ from those that scratch was measured
// for.
TEST_F(unsorted_ids, are_ranked_for_a_softmax_of_any_size) {
  for (const std::int64_t n : {9 * tile, most_small + 1}) {
    const std::int64_t spacing = n > most_small ? 1 : std::int64_t{1} << 40;
    longs given = random_ids(n, 250);
    floats expected(given.size());
    ints sizes(250);
    for (const std::int64_t id : given) ++sizes[to_size(id)];
    for (std::size_t i = 0; i < given.size(); ++i) {
      expected[i] = 1 / static_cast<float>(sizes[to_size(given[i])]);
      given[i] *= spacing;
    }
    const auto ids = place(given);
    const auto scores = place(floats(given.size(), 3));
    const auto normalise = [&](const auto& policy) {
      strew::scatter_softmax(policy, scores.view(), ids.view(), scores.view());
    };
    const std::size_t bytes = strew::cuda::scratch_bytes(normalise);
    normalise(strew::cuda::par.with(place(std::vector<char>(bytes)).data(), bytes));
    EXPECT_EQ(scores.read(), expected) << n;
  }
}

TEST_F(unsorted_ids, must_be_under_the_count_that_a_softmax_states) {
  const auto ids = place(longs{2, 0, 2});
  const auto scores = place(floats{1, 5, 1});
  const auto out = place(floats(3));
  strew::scatter_softmax(strew::cuda::par, scores.view(), ids.view(), 3, out.view());
  EXPECT_EQ(out.read(), (floats{0.5, 1, 0.5}));
  strew::scatter_log_softmax(strew::cuda::par, scores.view(), ids.view(), 3, out.view());
  EXPECT_EQ(out.read()[1], 0);
  const auto too_few = [&] { strew::scatter_softmax(strew::cuda::par, scores.view(), ids.view(), 2, out.view()); };
  EXPECT_TRUE(throws_index_error(too_few, 0, {"[0, 2)"}));
}

// Few groups go through copies of a table, and many straight into out where the types allow it.
TEST_F(unsorted_ids, go_by_atomics_at_any_width) {
  phrasing how{group_kind::index};
  how.any_order = true;
  for (const char* name : {"sum_float", "mean_half", "sum_double", "sum_int32", "argmax_float"}) {
    expect_agreement(name, rows(1100, 9, 12, skew::hub), how);
    expect_agreement(name, rows(300, 700, 37, skew::power_law), how);
  }
  for (const layout style : writable_layouts) {
    how.out_layout = style;
    expect_agreement("sum_float", {{2, 150, 40}, {2, 150, 1}, 1, 30, skew::hub, true}, how);
  }
}

TEST_F(unsorted_ids, add_into_a_table_of_any_size_with_no_scratch_for_rows) {
  constexpr std::int64_t n = 300;
  constexpr std::int64_t width = 16;
  const auto items = place(floats(n * width, 1));
  longs given(n, 1);
  given[7] = 0;
  const auto ids = place(given);
  const auto table = place(floats(2 * width, 10));
  const auto add = [&](const auto& policy) {  // Only the rows that the ids name exist.
    strew::index_add(policy, items.view({n, width}), ids.view(), strew::view(table.data(), {1'000'000'000, width}),
                     strew::options().any_order());
  };
  EXPECT_LT(strew::cuda::scratch_bytes(add), 2048U);
  add(strew::cuda::par);
  floats expected(2 * width, 10 + n - 1);
  std::fill_n(expected.begin(), width, 11.0F);
  EXPECT_EQ(table.read(), expected);
}

TEST_F(unsorted_ids, leave_out_alone_if_one_is_bad_though_atomics_go_straight_into_it) {
  constexpr std::int64_t n = 3000;
  constexpr std::int64_t width = 12;
  longs given = random_ids(n, n);
  given.back() = n;
  const auto ids = place(given);
  const auto items = place(floats(n * width, 1));
  const auto out = place(floats(n * width, 5));
  const strew::options asked = strew::options().any_order();
  for (const strew::options& opts : {asked, asked.include_self()}) {
    const auto add = [&] {
      strew::scatter(strew::cuda::par, items.view({n, width}), ids.view(), out.view({n, width}), strew::sum{}, opts);
    };
    EXPECT_TRUE(throws_index_error(add, n - 1, {"index"}));
    EXPECT_EQ(out.read(), floats(n * width, 5));
  }
}

// Floats added in any order would get at least one of the first three wrong.
TEST_F(unsorted_ids, add_up_exactly_at_each_groups_own_scale) {
  constexpr float least = std::numeric_limits<float>::denorm_min();
  constexpr float most = std::numeric_limits<float>::max();
  constexpr float normal = std::numeric_limits<float>::min();
  EXPECT_EQ(sums_of({{0x1p40F, 3, -0x1p40F},
                     {3, 0x1p40F, -0x1p40F},
                     {0x1p40F, -0x1p40F, 3},
                     {most, 1e-30F},
                     {0x1.000002p-100F, -0x1p-100F},
                     {least, least, least},
                     {normal, -least},
                     {}}),
            (floats{3, 3, 3, most, 0x1p-123F, 3 * least, normal - least, 0}));
}

TEST_F(unsorted_ids, add_up_to_the_infinities_nans_and_zeros_of_a_plain_sum) {
  constexpr float inf = std::numeric_limits<float>::infinity();
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const floats sums = sums_of({{1, inf, inf},
                               {-inf, 3e38F},
                               {3e38F, 3e38F},
                               {-3e38F, -3e38F},
                               {inf, -inf},
                               {1, -nan},
                               {inf, nan},
                               {-0.0F},
                               {-1, 1}});
  EXPECT_EQ(floats(sums.begin(), sums.begin() + 4), (floats{inf, -inf, inf, -inf}));
  for (const std::size_t g : {4U, 5U, 6U}) EXPECT_TRUE(std::isnan(sums[g])) << g;
  for (const std::size_t g : {7U, 8U}) EXPECT_TRUE(sums[g] == 0 && !std::signbit(sums[g])) << g;
}

// Equal terms need no loop: their sum is a multiple of one.
TEST(fixed_point, holds_the_most_terms_that_a_call_can_have) {
  using strew::detail::fixed_point;
  constexpr std::int64_t others = UINT32_MAX - 2;
  for (const float largest : {1.0F, 0x1.fffffep0F, -0x1.fffffep127F}) {
    for (const float ratio : {1.0F, 0x1.fffffep-9F, 0x1.fffffep-33F, 0x1.fffffep-62F}) {
      const std::uint32_t scale = fixed_point::scale_of(largest);
      const fixed_point term = fixed_point::of(largest * ratio, scale);
      const fixed_point sum = fixed_point::of(largest, scale) + fixed_point{term.high * others, term.low * others};
      const double expected = largest + static_cast<double>(largest * ratio) * others;
      EXPECT_NEAR(sum.value(scale) / expected, 1, 1e-8) << largest << " and " << ratio;
    }
  }
}

}  // namespace
}  // namespace strew_test
