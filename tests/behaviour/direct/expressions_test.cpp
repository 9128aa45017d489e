// Expressions in the kernels of each back end. A few types take many shapes here, since broadcasting is decided at run
// time. core/operators_test.cpp has every operator, and numerics/exponential_test.cpp the accuracy of the functions.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "strew/derivatives/input_gradient.hpp"
#include "support/direct_test.hpp"

namespace strew_test {
namespace {

// Item i looks up row i * 3 % 8 of a table, whose row 7 is padding. Group g has the items [10 g, 10 g + 10).
// All values are small integers, so that sums are exact in any order.
class expressions : public direct_test {
 protected:
  static constexpr int table_rows = 7;
  static constexpr int group_size = 10;
  static constexpr int groups = 5;
  static constexpr int items = groups * group_size;

  static int id(int item) { return item * 3 % 8; }

  template <class F>
  static auto tabulate(std::int64_t count, F f) {
    std::vector<decltype(f(0))> values(static_cast<std::size_t>(count));
    for (int k = 0; k < count; ++k) values[static_cast<std::size_t>(k)] = f(k);
    return values;
  }

  // An array of up to three axes, which is read as if it were broadcast.
  template <class T = float>
  class operand {
   public:
    operand(const shape& extents, int seed) : extents_(extents), padded_(extents), seed_(seed), memory_(fill()) {}

    strew::view<T> view() const { return memory_.view(extents_); }

    float operator()(int i, int head = 0, int column = 0) const {
      return value((i % padded_[0] * padded_[1] + head % padded_[1]) * padded_[2] + column % padded_[2]);
    }

   private:
    float value(std::int64_t k) const { return static_cast<float>((k * 5 + k / 7 + seed_) % 11 - 4); }

    buffer<T> fill() {
      padded_.resize(3, 1);
      return place(tabulate(padded_[0] * padded_[1] * padded_[2], [&](int k) { return static_cast<T>(value(k)); }));
    }

    shape extents_;
    shape padded_;
    int seed_;
    buffer<T> memory_;
  };

  // For each group, head and column, the sum of term(item, head, column) over the items that are not padding.
  template <class Term>
  static floats sums(int heads, int width, Term term) {
    return tabulate(groups * heads * width, [=](int k) {
      const int first = k / (heads * width) * group_size;
      float sum = 0;
      for (int i = first; i < first + group_size; ++i)
        sum += id(i) == table_rows ? 0 : term(i, k / width % heads, k % width);
      return sum;
    });
  }

  static buffer<int> ids() { return place(tabulate(items, id)); }
  static buffer<int> offsets() {
    return place(tabulate(groups + 1, [](int group) { return group * group_size; }));
  }
};

STREW_FOR_EACH_POLICY(expressions);

// These reach the kernels for one column, for rows under a vector, and for wide rows with and without aligned packs.
constexpr int expression_widths[] = {1, 3, 6, 16, 37};

TEST_P(expressions, broadcast_in_every_way) {
  const auto sources = ids();
  const auto bounds = offsets();
  const int heads = 2;
  for (const int width : expression_widths) {
    const operand<> table({table_rows, heads, width}, 0);
    const shape shapes[] = {{items}, {items, heads}, {items, 1, width}, {items, heads, width}, {1, heads, width}, {1}};
    for (std::size_t k = 0; k < std::size(shapes); ++k) {
      SCOPED_TRACE(testing::Message() << "width " << width << ", shape " << k);
      const operand<> scale(shapes[k], 1);
      const operand<strew::half> bias(shapes[(k + 4) % std::size(shapes)], 2);
      const auto rows = strew::gathered(table.view(), strew::padded(sources.view(), table_rows));
      const auto message = 2 * strew::relu(bias.view() - scale.view() * rows);
      const floats expected = sums(heads, width, [&](int i, int head, int column) {
        return 2 * std::max(bias(i, head, column) - scale(i, head, column) * table(id(i), head, column), 0.0F);
      });
      EXPECT_EQ(
          result(floats(expected.size(), 9),
                 [&](const auto& policy, const auto& out) {
                   strew::reduce(policy, message, strew::by_offsets(bounds.view()), out.view({groups, heads, width}));
                 }),
          expected);
    }
  }
}

TEST_P(expressions, weights_may_be_lazy_and_drop_items) {
  const auto sources = ids();
  const auto bounds = offsets();
  const int heads = 2;
  for (const int width : expression_widths) {
    const operand<> x({items, heads, width}, 0);
    for (const shape& extents : {shape{table_rows}, shape{table_rows, heads}, shape{table_rows, heads, width}}) {
      SCOPED_TRACE(testing::Message() << "width " << width << ", rank " << extents.size());
      const operand<> scores(extents, 1);
      const auto weights = strew::abs(strew::gathered(scores.view(), strew::padded(sources.view(), table_rows))) + 1;
      const auto weight = [&](int i, int head, int column) { return std::abs(scores(id(i), head, column)) + 1; };
      const floats totals = sums(heads, width, weight);
      const floats products =
          sums(heads, width, [&](int i, int head, int column) { return weight(i, head, column) * x(i, head, column); });
      const floats means = result(floats(totals.size(), 9), [&](const auto& policy, const auto& out) {
        strew::reduce(policy, strew::weighted(x.view(), weights), strew::by_offsets(bounds.view()),
                      out.view({groups, heads, width}), strew::weighted_mean());
      });
      for (std::size_t k = 0; k < means.size(); ++k) ASSERT_NEAR(means[k], products[k] / totals[k], 1e-5) << k;
    }
  }
}

TEST_P(expressions, lazy_weights_of_rank_1_run_along_any_axis) {
  const auto sources = ids();
  const auto bounds = offsets();
  const operand<> x({1, items, 3}, 0);
  const auto mean_by = [&](const operand<>& scores) {
    const auto weights = strew::abs(strew::gathered(scores.view(), strew::padded(sources.view(), table_rows))) + 1;
    return result(floats(groups * 3, 9), [&](const auto& policy, const auto& out) {
      strew::weighted_scatter(policy, x.view(), weights, strew::by_offsets(bounds.view()), out.view({1, groups, 3}),
                              strew::weighted_mean(), strew::options().dim(1));
    });
  };
  const operand<> scores({table_rows}, 1);
  const auto weight = [&](int i, int /*head*/, int /*column*/) { return std::abs(scores(id(i))) + 1; };
  const floats totals = sums(1, 3, weight);
  const floats products = sums(1, 3, [&](int i, int head, int column) { return weight(i, 0, 0) * x(head, i, column); });
  const floats means = mean_by(scores);
  for (std::size_t k = 0; k < means.size(); ++k) ASSERT_NEAR(means[k], products[k] / totals[k], 1e-5) << k;
  EXPECT_TRUE(throws_shape_error([&] { mean_by({{table_rows, 1}, 1}); }, {"lazy weights must be [n]"}));
}

TEST_P(expressions, a_forgotten_view_is_named) {
  const auto flat = place(floats(items * 3));
  const auto bounds = offsets();
  const auto out = place(floats(groups * 3));
  const auto sum = [&](const shape& extents, const shape& out_extents) {
    return [=, &flat, &bounds, &out] {
      run([&](const auto& policy) {
        strew::reduce(policy, flat.view(extents), strew::by_offsets(bounds.view()), out.view(out_extents));
      });
    };
  };
  EXPECT_TRUE(throws_shape_error(sum({items * 3}, {groups, 3}), {"items [150]", "strew::view(container"}));
  EXPECT_TRUE(throws_shape_error(sum({items * 3}, {groups * 3}), {"15 groups", "strew::view(container"}));
  EXPECT_TRUE(throws_shape_error(sum({items, 3}, {groups * 3}), {"15 groups", "strew::view(container"}));
}

struct square_times {
  STREW_HOST_DEVICE float operator()(float a, float b) const { return a * a * b; }
};

struct square_times_derivative {
  struct partials {
    float by_a;
    float by_b;
  };

  STREW_HOST_DEVICE partials operator()(float a, float b) const { return {2 * a * b, a * a}; }
};

// dot places the gradient again, which finds the shapes that it has.
TEST_P(expressions, a_users_derivative_runs_under_dot_with_a_shared_row) {
  namespace inside = strew::detail;
  for (const int width : expression_widths) {
    SCOPED_TRACE(width);
    const operand<> a({items, width}, 0);
    const operand<> b({items}, 1);
    const operand<> upstream({items}, 2);
    const operand<> shared({1, width}, 3);
    const auto f = strew::with_derivative(square_times{}, square_times_derivative{});
    const auto gradient = inside::input_gradient<0>(strew::transformed(f, a.view(), b.view()).value,
                                                    inside::as_items(upstream.view(), "upstream"));
    const floats expected = tabulate(items, [&](int i) {
      float sum = 0;
      for (int column = 0; column < width; ++column) sum += shared(0, column) * upstream(i) * 2 * a(i, column) * b(i);
      return sum;
    });
    EXPECT_EQ(
        result(floats(items, 9),
               [&](const auto& policy, const auto& out) { strew::dot(policy, shared.view(), gradient, out.view()); }),
        expected);
  }
}

}  // namespace
}  // namespace strew_test
