// The gradients of tracked arrays, against finite differences of plain loops in double.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

using reals = std::vector<double>;
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
constexpr double minus_infinity = -std::numeric_limits<double>::infinity();

// An array of up to three axes, with a copy and a gradient in the back end's memory.
class parameter {
 public:
  parameter(const backend& owner, const shape& extents, const reals& given)
      : values(given), extents_(extents), data_(owner, given), gradient_(owner, reals(given.size(), no_number)) {}

  // Broadcasts as items do.
  double operator()(std::int64_t i, std::int64_t h = 0, std::int64_t k = 0) const {
    const std::int64_t index[] = {i, h, k};
    std::int64_t flat = 0;
    for (std::size_t axis = 0; axis < extents_.size(); ++axis)
      flat = flat * extents_[axis] + (extents_[axis] == 1 ? 0 : index[axis]);
    return values[to_size(flat)];
  }

  strew::view<double> view() const { return data_.view(extents_); }
  strew::view<double> gradient_view() const { return gradient_.view(extents_); }
  auto tracked() const { return strew::tracked(view(), gradient_view()); }
  reals gradient() const { return gradient_.read(); }

  reals values;  // The host's copy, which finite differences change

 private:
  shape extents_;
  buffer<double> data_;
  buffer<double> gradient_;
};

class tracked_gradients : public direct_test {
 protected:
  reals draw(const shape& extents) {
    std::int64_t size = 1;
    for (const std::int64_t extent : extents) size *= extent;
    reals values(to_size(size));
    for (double& value : values) value = 2 * random_.fraction() - 1;
    return values;
  }

  parameter random_parameter(const shape& extents) { return {where(), extents, draw(extents)}; }

  // Half of them are 1, a hub, and none is 0.
  longs random_ids(std::int64_t count, std::int64_t limit) {
    longs ids(to_size(count));
    for (std::int64_t& id : ids) id = random_.chance(0.5) ? 1 : random_.between(1, limit - 1);
    return ids;
  }

  // With these for targets, a graph keeps the caller's order of edges.
  longs sorted_ids(std::int64_t count, std::int64_t limit) {
    longs ids = random_ids(count, limit);
    std::sort(ids.begin(), ids.end());
    return ids;
  }

  // Compares some 40 elements of the gradient, spread evenly. Each element must have been written.
  static testing::AssertionResult is_gradient(parameter& of, const std::function<double()>& loss) {
    constexpr double step = 1e-6;
    const reals gradient = of.gradient();
    for (std::size_t k = 0; k < gradient.size(); ++k) {
      if (std::isnan(gradient[k])) return testing::AssertionFailure() << "element " << k << " is NaN";
      if (k % (gradient.size() / 80 * 2 + 1) != 0) continue;
      const double value = of.values[k];
      of.values[k] = value + step;
      const double above = loss();
      of.values[k] = value - step;
      const double slope = (above - loss()) / (2 * step);
      of.values[k] = value;
      if (!(std::abs(gradient[k] - slope) <= 1e-6 * (1 + std::abs(slope))))
        return testing::AssertionFailure() << "element " << k << " is " << gradient[k] << ", not " << slope;
    }
    return testing::AssertionSuccess();
  }

  // The sum of f(i, h, k) over a shape of three axes.
  template <class F>
  static double sum_over(const shape& extents, const F& f) {
    double total = 0;
    for (std::int64_t i = 0; i < extents[0]; ++i) {
      for (std::int64_t h = 0; h < extents[1]; ++h) {
        for (std::int64_t k = 0; k < extents[2]; ++k) total += f(i, h, k);
      }
    }
    return total;
  }

 private:
  random_source random_{"tracked gradients"};
};
STREW_FOR_EACH_POLICY(tracked_gradients);

template <class Policy, class Graph>
void message_gradients(const Policy& policy, const Graph& graph, const parameter& x, const parameter& w,
                       const parameter& y, const parameter& grad_out) {
  const auto message =
      strew::gathered(x.tracked(), graph.sources()) * w.tracked() + strew::expanded(y.tracked(), graph.targets());
  strew::reduce_backward(policy, message, graph.targets(), strew::none, grad_out.view(), strew::none);
}

TEST_P(tracked_gradients, sum_over_each_axis_that_broadcasts) {
  struct shapes {
    std::int64_t nodes, edges;
    shape x, w, y;
  };
  const shapes cases[] = {{9, 300, {9, 2, 12}, {300, 2, 12}, {9, 2, 12}},
                          {9, 40, {9, 2, 12}, {40, 2}, {9, 1, 12}},
                          {9, 40, {9, 2}, {1, 2, 12}, {9}},
                          {50, 5, {50, 2, 1}, {5, 1, 12}, {50, 1, 12}},
                          {9, 40, {9, 2, 12}, {1, 1, 12}, {9, 1, 1}},
                          {9, 40, {9, 2, 12}, {1}, {9, 2}},
                          {9, 40, {9, 2, 12}, {40}, {9, 2, 12}},
                          {9, 0, {9, 2, 12}, {1, 2, 12}, {9, 2}}};
  for (const shapes& each : cases) {
    SCOPED_TRACE(&each - cases);
    const longs source = random_ids(each.edges, each.nodes);
    const longs target = sorted_ids(each.edges, each.nodes);
    parameter x = random_parameter(each.x);
    parameter w = random_parameter(each.w);
    parameter y = random_parameter(each.y);
    const parameter grad_out = random_parameter({each.nodes, 2, 12});
    run([&](const auto& policy) {
      const auto graph = strew::make_graph(policy, place(source).view(), place(target).view(), each.nodes);
      message_gradients(policy, graph, x, w, y, grad_out);
    });
    const auto loss = [&] {
      return sum_over({each.edges, 2, 12}, [&](std::int64_t e, std::int64_t h, std::int64_t k) {
        const std::int64_t t = target[to_size(e)];
        return grad_out(t, h, k) * (x(source[to_size(e)], h, k) * w(e, h, k) + y(t, h, k));
      });
    };
    EXPECT_TRUE(is_gradient(x, loss));
    EXPECT_TRUE(is_gradient(w, loss));
    EXPECT_TRUE(is_gradient(y, loss));
  }
}

TEST_P(tracked_gradients, add_up_the_places_of_one_gradient) {
  constexpr std::int64_t nodes = 7;  // And as many edges, so that one array serves in all three places
  const longs source = random_ids(nodes, nodes);
  const longs target = sorted_ids(nodes, nodes);
  for (const shape& extents : {shape{nodes, 2, 5}, shape{nodes, 2}}) {
    parameter x = random_parameter(extents);
    parameter other = random_parameter({nodes, 2, 5});
    const parameter grad_out = random_parameter({nodes, 2, 5});
    const auto call = [&](const parameter& w, const parameter& y) {
      run([&](const auto& policy) {
        const auto graph = strew::make_graph(policy, place(source).view(), place(target).view(), nodes);
        message_gradients(policy, graph, x, w, y, grad_out);
      });
    };
    call(x, other);
    EXPECT_TRUE(is_gradient(x, [&] {
      return sum_over({nodes, 2, 5}, [&](std::int64_t e, std::int64_t h, std::int64_t k) {
        return grad_out(target[to_size(e)], h, k) * x(source[to_size(e)], h, k) * x(e, h, k);
      });
    }));
    call(other, x);
    EXPECT_TRUE(is_gradient(x, [&] {
      return sum_over({nodes, 2, 5}, [&](std::int64_t e, std::int64_t h, std::int64_t k) {
        const std::int64_t t = target[to_size(e)];
        return grad_out(t, h, k) * (x(source[to_size(e)], h, k) * other(e, h, k) + x(t, h, k));
      });
    }));
  }
}

TEST_P(tracked_gradients, refuse_other_overlaps_and_shapes) {
  const buffer<double> memory = place(reals(40, 1));
  const auto rows = [&](std::int64_t first) { return strew::view(memory.data() + first, {2, 2}); };
  const buffer<std::int64_t> ids = place(longs{0, 1});
  run([&](const auto& policy) {
    const auto graph = strew::make_graph(policy, ids.view(), ids.view(), 2);
    const auto call = [&](std::int64_t of_x, std::int64_t of_w) {
      const auto message =
          strew::gathered(strew::tracked(rows(0), rows(of_x)), graph.sources()) * strew::tracked(rows(4), rows(of_w)) +
          strew::expanded(strew::tracked(rows(8), rows(36)), graph.targets());
      strew::reduce_backward(policy, message, graph.targets(), strew::none, rows(12), strew::none);
    };
    EXPECT_TRUE(throws_shape_error([&] { call(20, 22); }, {"a tracked gradient overlaps another output"}));
    EXPECT_TRUE(throws_shape_error([&] { call(20, 4); }, {"a tracked gradient overlaps tracked values"}));
    EXPECT_TRUE(throws_shape_error([&] { call(12, 20); }, {"a tracked gradient overlaps grad_out"}));
  });
  EXPECT_EQ(memory.read(), reals(40, 1));
  EXPECT_TRUE(throws_shape_error([&] { strew::tracked(rows(0), memory.view({4})); }, {"[4]", "[2, 2]"}));
}

// 2048 + 1 + 1 is a half, but no sum on the way there is.
TEST_P(tracked_gradients, round_a_repeated_gradient_once) {
  using halves = std::vector<strew::half>;
  const buffer<strew::half> x = place(halves(3, strew::half(1.0F)));
  const buffer<strew::half> gradient = place(halves(1, strew::half(7.0F)));
  const buffer<float> scales = place(floats{2048, 1, 1});
  const buffer<float> grad_out = place(floats{1});
  const auto place_of = [&](int k) {
    return strew::weighted(strew::view(scales.data() + k, {1}), strew::tracked(x.view({1}), gradient.view()));
  };
  run([&](const auto& policy) {
    strew::reduce_backward(policy, place_of(0) + place_of(1) + place_of(2), strew::by_size(1), strew::none,
                           grad_out.view(), strew::none);
  });
  EXPECT_EQ(static_cast<float>(gradient.read()[0]), 2050);
}

struct cube_of {
  STREW_HOST_DEVICE double operator()(double x) const { return x * x * x; }
};

struct slope_of_cube {
  STREW_HOST_DEVICE double operator()(double x) const { return 3 * x * x; }
};

// The table is lazy, and its row 0, which nothing looks up, is NaN.
TEST_P(tracked_gradients, pass_through_functions_and_lazy_tables) {
  constexpr std::int64_t padding = 5;
  const longs ids = random_ids(30, 6);
  reals values = draw({6, 3});
  std::fill_n(values.begin(), 3, no_number);
  parameter x(where(), {6, 3}, values);
  const parameter other = random_parameter({30, 3});
  const parameter grad_out = random_parameter({30});
  const buffer<std::int64_t> placed_ids = place(ids);
  run([&](const auto& policy) {
    const auto cubes = strew::transformed(strew::with_derivative(cube_of{}, slope_of_cube{}), x.tracked());
    const auto table = strew::log(1 + strew::exp(strew::tanh(2 / (3 - strew::sigmoid(-cubes)))));
    const auto rows = strew::gathered(table, strew::padded(placed_ids.view(), padding));
    strew::dot_backward(policy, strew::sqrt(strew::abs(strew::silu(other.view() - rows))), other.view(),
                        grad_out.view());
  });
  EXPECT_TRUE(is_gradient(x, [&] {
    return sum_over({30, 3, 1}, [&](std::int64_t i, std::int64_t k, std::int64_t /*none*/) {
      if (ids[to_size(i)] == padding) return 0.0;
      const double sigmoid = 1 / (1 + std::exp(cube_of{}(x(ids[to_size(i)], k))));
      const double difference = other(i, k) - std::log(1 + std::exp(std::tanh(2 / (3 - sigmoid))));
      return grad_out(i) * std::sqrt(std::abs(difference / (1 + std::exp(-difference)))) * other(i, k);
    });
  }));
}

// Each of the rows 0 to 2 is looked up once, and that look-up has a gradient in all heads but one.
TEST_P(tracked_gradients, keep_the_other_heads_where_one_has_no_gradient) {
  parameter x = random_parameter({6, 3, 2});
  const parameter other = random_parameter({3, 3, 2});
  const parameter grad_out(where(), {3, 3}, {0, 1, 2, 3, 0, 4, 5, 6, 0});
  const buffer<std::int64_t> ids = place(longs{0, 1, 2});
  run([&](const auto& policy) {
    strew::dot_backward(policy, strew::gathered(x.tracked(), ids.view()), other.view(), grad_out.view());
  });
  EXPECT_TRUE(is_gradient(x, [&] {
    return sum_over({3, 3, 2}, [&](std::int64_t i, std::int64_t h, std::int64_t k) {
      return grad_out(i, h) * x(i, h, k) * other(i, h, k);
    });
  }));
}

// Item 1 is dropped by the other operand, and item 5 is in no group. Both hold NaN.
TEST_P(tracked_gradients, give_nothing_to_items_that_do_not_count) {
  const longs ids{0, 9, 1, 0, 1, 1};
  const longs offsets{0, 3, 3, 5};
  reals values = draw({6});
  values[1] = values[5] = no_number;
  parameter w(where(), {6}, values);
  const parameter x = random_parameter({6, 4});
  const parameter table = random_parameter({2, 4});
  const parameter grad_out = random_parameter({3, 4});
  const buffer<std::int64_t> placed_ids = place(ids);
  const buffer<std::int64_t> placed_offsets = place(offsets);
  const auto call = [&](const strew::options& options) {
    run([&](const auto& policy) {
      const auto items =
          strew::relu(strew::weighted(x.view(), w.tracked()) / strew::gathered(table.view(), placed_ids.view()));
      strew::reduce_backward(policy, items, strew::by_offsets(placed_offsets.view()), strew::none, grad_out.view(),
                             x.gradient_view(), strew::mean{}, options);
    });
  };
  EXPECT_TRUE(throws_index_error([&] { call({}); }, 1, {"ids", "9"}));
  call(strew::options().skip_out_of_range());
  EXPECT_TRUE(is_gradient(w, [&] {
    return sum_over({5, 4, 1}, [&](std::int64_t i, std::int64_t k, std::int64_t /*none*/) {
      return i == 1 ? 0 : grad_out(i < 3 ? 0 : 2, k) / 2 * std::max(x(i, k) * w(i) / table(ids[to_size(i)], k), 0.0);
    });
  }));
  EXPECT_EQ(x.gradient()[0], grad_out(0, 0) / 2);  // grad_items, in the same call
  EXPECT_EQ(x.gradient()[4], 0);
}

// Items 2k and 2k + 1 are the same, and item 0 is dropped.
TEST_P(tracked_gradients, are_shared_by_computed_ties_and_heed_skipped_ids) {
  constexpr std::int64_t groups = 100;
  longs ids(to_size(4 * groups));
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = static_cast<std::int64_t>(i / 2);
  ids[0] = -1;
  const buffer<std::int64_t> placed_ids = place(ids);
  const parameter table = random_parameter({2 * groups});
  const parameter bias(where(), {4 * groups}, reals(ids.size(), 0.25));
  const buffer<double> grad_out = place(reals(groups, 1));
  run([&](const auto& policy) {
    const auto items = strew::gathered(table.view(), placed_ids.view()) * 0.3 + bias.tracked();
    strew::reduce_backward(policy, items, strew::by_size(4), strew::none, grad_out.view(), strew::none, strew::max{},
                           strew::options().split_ties().skip_out_of_range());
  });
  reals expected(ids.size());
  for (std::int64_t i = 1; i < 4 * groups; ++i) {
    if (table(i / 2) > table(i / 2 ^ 1)) expected[to_size(i)] = i == 1 ? 1 : 0.5;
  }
  EXPECT_EQ(bias.gradient(), expected);
}

TEST_P(tracked_gradients, pass_through_the_divisors_of_weighted_means) {
  const longs offsets{0, 4, 4, 5, 9};
  reals weights = draw({9});
  for (double& weight : weights) weight += 1.5;
  parameter x = random_parameter({9, 5});
  parameter w(where(), {9}, weights);
  const parameter old = random_parameter({4, 5});
  const parameter of_mean = random_parameter({4, 5});
  const parameter of_root = random_parameter({4, 5});
  const buffer<std::int64_t> placed_offsets = place(offsets);
  for (const bool has_self : {false, true}) {
    run([&](const auto& policy) {
      strew::reduce_backward(policy, strew::weighted(x.tracked(), w.tracked()),
                             strew::by_offsets(placed_offsets.view()),
                             strew::with_old(strew::none, strew::outputs(old.view(), old.view())),
                             strew::outputs(of_mean.view(), of_root.view()), strew::none,
                             strew::fuse(strew::weighted_mean{}, strew::weighted_sqrt_n{}),
                             has_self ? strew::options().include_self() : strew::options());
    });
    const auto loss = [&] {
      return sum_over({4, 5, 1}, [&](std::int64_t g, std::int64_t k, std::int64_t /*none*/) {
        double total = has_self ? 1 : 0;
        double squares = total;
        double products = total * old(g, k);
        for (std::int64_t i = offsets[to_size(g)]; i < offsets[to_size(g + 1)]; ++i) {
          total += w(i);
          squares += w(i) * w(i);
          products += w(i) * x(i, k);
        }
        return total == 0 ? 0 : products * (of_mean(g, k) / total + of_root(g, k) / std::sqrt(squares));
      });
    };
    EXPECT_TRUE(is_gradient(x, loss));
    EXPECT_TRUE(is_gradient(w, loss));
  }
}

// GATv2 with dropout, whose values share the gradient of `left`. Edge 3 is masked in head 0, and its weight is NaN.
// Each head also masks all edges from one node, whose gradient in the other heads must not be lost.
TEST_P(tracked_gradients, pass_through_attention) {
  constexpr std::int64_t nodes = 6;
  constexpr std::int64_t heads = 3;
  constexpr std::int64_t width = 9;
  constexpr std::int64_t edges = 60;
  const longs source = random_ids(edges, nodes);
  const longs target = sorted_ids(edges, nodes);
  parameter left = random_parameter({nodes, heads, width});
  parameter right = random_parameter({nodes, heads, width});
  parameter a = random_parameter({1, heads, width});
  reals masks(to_size(edges * heads), 0);
  reals kept = draw({edges, heads});
  for (std::size_t e = 0; e < source.size(); ++e) {
    if (source[e] >= 2 && source[e] < 2 + heads) masks[e * heads + to_size(source[e] - 2)] = minus_infinity;
  }
  masks[3 * heads] = minus_infinity;
  kept[3 * heads] = no_number;
  const parameter mask(where(), {edges, heads}, masks);
  parameter dropout(where(), {edges, heads}, kept);
  const parameter grad_out = random_parameter({nodes, heads, width});

  reals out;
  reals stats;
  const auto loss = [&] {
    out.assign(to_size(nodes * heads * width), 0);
    stats.clear();
    for (std::int64_t row = 0; row < nodes * heads; ++row) {
      const std::int64_t t = row / heads;
      const std::int64_t h = row % heads;
      reals scores(to_size(edges), minus_infinity);
      for (std::size_t e = 0; e < scores.size(); ++e) {
        if (target[e] != t) continue;
        scores[e] = mask(static_cast<std::int64_t>(e), h);
        for (std::int64_t k = 0; k < width; ++k) {
          const double sum = left(source[e], h, k) + right(t, h, k);
          scores[e] += 0.5 * a(0, h, k) * (sum > 0 ? sum : 0.2 * sum);
        }
      }
      const double largest = *std::max_element(scores.begin(), scores.end());
      double total = 0;
      for (const double score : scores) total += std::isinf(score) ? 0 : std::exp(score - largest);
      stats.insert(stats.end(), {largest, total});
      for (std::size_t e = 0; e < scores.size(); ++e) {
        for (std::int64_t k = 0; k < width && !std::isinf(scores[e]); ++k) {
          const double value = dropout(static_cast<std::int64_t>(e), h) * left(source[e], h, k);
          out[to_size(row * width + k)] += std::exp(scores[e] - largest) / total * value;
        }
      }
    }
    return sum_over({nodes, heads, width}, [&](std::int64_t t, std::int64_t h, std::int64_t k) {
      return grad_out(t, h, k) * out[to_size((t * heads + h) * width + k)];
    });
  };
  loss();

  const parameter placed_out(where(), {nodes, heads, width}, out);
  const parameter placed_stats(where(), {nodes, heads, 2}, stats);
  run([&](const auto& policy) {
    const auto graph = strew::make_graph(policy, place(source).view(), place(target).view(), nodes);
    const auto from = strew::gathered(left.tracked(), graph.sources());
    const auto to = strew::expanded(right.tracked(), graph.targets());
    const auto scores = strew::row_sum(a.tracked() * strew::leaky_relu(from + to, 0.2)) * 0.5 + mask.view();
    const auto call = [&](const strew::view<double>& gradient) {
      strew::attention_backward(policy, scores, strew::weighted(from, dropout.tracked()), graph.targets(),
                                strew::outputs(placed_out.view(), placed_stats.view()), gradient);
    };
    call(grad_out.view());
    EXPECT_TRUE(throws_shape_error([&] { call(a.view()); }, {"grad_out has shape [1, 3, 9]"}));
  });
  for (parameter* each : {&left, &right, &a, &dropout}) EXPECT_TRUE(is_gradient(*each, loss));
}

}  // namespace
}  // namespace strew_test
