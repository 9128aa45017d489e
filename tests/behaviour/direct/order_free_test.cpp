// order_free(). A model that knows no order gives the bits, so all orders, kinds of groups and back ends must agree.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "support/direct_test.hpp"
#include "support/order_free_problem.hpp"

namespace strew_test {
namespace {

class order_free_sums : public direct_test {
 protected:
  static constexpr float infinity = std::numeric_limits<float>::infinity();
  static inline const auto order_free = strew::options().order_free();

  static std::vector<order_free_problem> draw_problems(random_source& random, std::int64_t trials, bool is_sorted,
                                                       exponents range) {
    std::vector<order_free_problem> problems;
    for (const order_free_shape& size : order_free_shapes(random, trials / where().slowdown()))
      problems.emplace_back(random, size, is_sorted, range);
    return problems;
  }

  // Each list is a group, whose items have `width` equal columns. Returns the last column of the sums.
  static floats sums_of(const std::vector<floats>& groups, std::int64_t width) {
    floats items;
    longs offsets{0};
    for (const floats& group : groups) {
      for (const float value : group) items.insert(items.end(), to_size(width), value);
      offsets.push_back(offsets.back() + length(group));
    }
    const auto stored = place(items);
    const auto bounds = place(offsets);
    const floats sums = result(floats(groups.size() * to_size(width), 7), [&](const auto& p, const auto& out) {
      strew::segment_csr(p, stored.view({offsets.back(), width}), bounds.view(), out.view({length(groups), width}),
                         order_free);
    });
    floats column;
    for (std::size_t g = 1; g <= groups.size(); ++g) column.push_back(sums[g * to_size(width) - 1]);
    return column;
  }
};

STREW_FOR_EACH_POLICY(order_free_sums);

TEST_P(order_free_sums, keep_the_digits_of_each_group) {
  floats crumbs(5000, 0x1p-30F);
  crumbs[1234] = 1;
  for (const std::int64_t width : {1, 4, 16}) {
    EXPECT_TRUE(
        are_same_bits(sums_of({{3e38F, 1e38F, -2e38F}, {0x1p-149F, 0x3p-149F}, {1e8F, 1, -1e8F}, crumbs}, width),
                      floats{static_cast<float>(double{3e38F} + 1e38F - 2e38F), 0x1p-147F, 1,
                             static_cast<float>(1 + 4999 * 0x1p-30)}));
  }
}

TEST_P(order_free_sums, carry_the_largest_digits) {
  const float largest = 0x1.fffffeP2F;  // Just under the end of a bin
  for (const std::int64_t width : {1, 4, 16}) {
    EXPECT_TRUE(are_same_bits(sums_of({floats(32, largest), floats(512, largest), floats(64, -largest)}, width),
                              floats{32 * largest, 512 * largest, -64 * largest}));
  }
}

TEST_P(order_free_sums, give_what_a_plain_sum_does_of_special_values) {
  const float nan = canonical_nan();
  for (const std::int64_t width : {1, 4, 16}) {
    EXPECT_TRUE(are_same_bits(sums_of({{1, -nan, infinity}, {-infinity, 2, infinity}, {1, infinity, infinity}}, width),
                              floats{nan, nan, infinity}));
    EXPECT_TRUE(are_same_bits(sums_of({{-infinity, 3e38F}, {-3e38F, -3e38F}, {-0.0F, -0.0F}, {-1, 1}, {}}, width),
                              floats{-infinity, -infinity, 0, 0, 0}));
  }
}

TEST_P(order_free_sums, match_the_model_by_unsorted_ids) {
  random_source random("order free ids");
  for (const order_free_problem& task : draw_problems(random, 60, false, float_exponents)) {
    const auto items = place(task.items<float>());
    const auto ids = place(task.ids);
    const auto src = items.view(task.item_shape());
    const floats old(task.outputs(), 0.3F);
    const auto scatter = [&](const auto& p, const auto& out) {
      strew::scatter(p, src, ids.view(), out.view(task.out_shape()), strew::options().any_order().order_free().dim(1));
    };
    const auto add = [&](const auto& p, const auto& out) {
      strew::index_add(p, src, ids.view(), out.view(task.out_shape()), order_free.dim(-2).any_order());
    };
    EXPECT_TRUE(are_same_bits(result(old, scatter), task.results<float, float>(0))) << task;
    EXPECT_TRUE(are_same_bits(result(old, add), task.results<float, float>(0, {0.3F}))) << task;
  }
}

TEST_P(order_free_sums, match_the_model_by_offsets) {
  random_source random("order free offsets");
  for (const order_free_problem& task : draw_problems(random, 60, true, float_exponents)) {
    const auto items = place(task.items<float>());
    const auto offsets = place(task.offsets());
    const auto sum = [&](const auto& p, const auto& out) {
      strew::segment_csr(p, items.view(task.item_shape()), offsets.view(), out.view(task.out_shape()), strew::sum{},
                         order_free.dim(1));
    };
    EXPECT_TRUE(are_same_bits(result(floats(task.outputs()), sum), task.results<float, float>(0))) << task;
  }
}

TEST_P(order_free_sums, match_the_model_for_means_of_bags_of_halves_through_a_plan) {
  using strew::bfloat16;
  using strew::half;
  random_source random("order free bags");
  for (const order_free_problem& task : draw_problems(random, 60, false, {-24, 15})) {
    if (task.size.batches > 1) continue;
    longs lookups;  // All rows, and some padding
    longs bags;
    for (std::int64_t i = 0; i < task.size.n; ++i) {
      if (random.chance(0.1)) lookups.push_back(-1);
      lookups.push_back(i);
      bags.resize(lookups.size(), task.ids[to_size(i)]);
    }
    const auto table = place(task.items<half>());
    const auto ids = place(lookups);
    const auto index = place(bags);
    const auto pooled = [&](const auto& reducer, const auto& opts) {
      const auto out = place(std::vector<bfloat16>(task.outputs(), bfloat16(3)));
      run([&](const auto& p) {
        strew::embedding_bag(p, table.view({task.size.n, task.size.width}), strew::padded(ids.view(), -1),
                             strew::make_plan(p, strew::by_index(index.view(), task.size.m)),
                             out.view({task.size.m, task.size.width}), reducer, opts);
      });
      return out.read();
    };
    EXPECT_TRUE(are_same_bits(pooled(strew::mean{}, order_free.include_self()), task.results<half, bfloat16>(1, {3})))
        << task;
    EXPECT_TRUE(are_same_bits(pooled(strew::sqrt_n{}, order_free), task.results<half, bfloat16>(0.5))) << task;
  }
}

// From left to right, these three items would come to 0.
TEST_P(order_free_sums, serve_the_verbs_that_are_more_than_a_name_of_reduce) {
  const auto items = place(floats{1e8F, 1, -1e8F});
  const auto ids = place(longs{0, 0, 0});
  const auto weights = place(floats{2, 3, 2});
  const auto scatter = [&](const auto& p, const auto& out) {
    strew::weighted_scatter(p, items.view(), weights.view(), ids.view(), out.view(), strew::if_empty(strew::sum{}, 9),
                            order_free);
  };
  EXPECT_EQ(result({5, 5}, scatter), (floats{3, 9}));

  const auto update = [&](const auto& p, const auto& out) {
    strew::index_update(p, items.view(), ids.view(), out.view(), std::minus<>{}, order_free);
  };
  EXPECT_EQ(result({5, 5}, update), (floats{4, 5}));

  const auto rows = place(longs{0, 1, 2});
  const auto offsets = place(longs{0, 3, 3});
  const auto pool = [&](const auto& p, const auto& out) {
    strew::embedding_bags(p, strew::make_tables(p, std::vector{items.view({3, 1})}), rows.view(),
                          strew::by_offsets(offsets.view()), out.view({2, 1}), order_free);
  };
  EXPECT_EQ(result({5, 5}, pool), (floats{1, 0}));
}

}  // namespace
}  // namespace strew_test
