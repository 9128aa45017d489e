// The CPU's two passes for the gradient of the usual forms of attention through a graph, against a plain loop in
// double.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "strew/strew.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

using strew::detail::score_form;

// Rows of heads, with a gap after each. Gaps and gradients start as NaN.
struct headed_rows {
  headed_rows(random_source& random, std::int64_t row_count, std::int64_t head_count, std::int64_t head_width)
      : rows(row_count), heads(head_count), width(head_width) {
    for (std::int64_t k = 0; k < rows * pitch; ++k) {
      if (k % pitch < heads * width) values[to_size(k)] = static_cast<float>(random.fraction() * 2 - 1);
    }
  }

  std::size_t at(std::int64_t row, std::int64_t head, std::int64_t k) const {
    return to_size(row * pitch + head * width + k);
  }
  double operator()(std::int64_t row, std::int64_t head, std::int64_t k) const { return values[at(row, head, k)]; }

  auto view_of(std::vector<float>& data) const {
    return strew::view(data.data(), {rows, heads, width}, {pitch, width, std::int64_t{1}});
  }
  auto view() { return view_of(values); }
  auto tracked() { return strew::tracked(view(), view_of(gradient)); }
  auto tracked_numbers() {
    const auto numbers = [&](float* data) { return strew::view(data, {rows, heads}, {pitch, width}); };
    return strew::tracked(numbers(values.data()), numbers(gradient.data()));
  }

  void add_term(std::int64_t row, std::int64_t head, std::int64_t k, double term) {
    expected[at(row, head, k)] += term;
    magnitude[at(row, head, k)] += std::abs(term);
  }

  testing::AssertionResult has_expected_gradient() const {
    for (std::size_t k = 0; k < gradient.size(); ++k) {
      const bool is_gap = static_cast<std::int64_t>(k) % pitch >= heads * width;
      if (is_gap ? std::isnan(gradient[k]) : std::abs(gradient[k] - expected[k]) <= 1e-4 * magnitude[k] + 1e-5)
        continue;
      return testing::AssertionFailure() << "element " << k << " is " << gradient[k] << ", not " << expected[k];
    }
    return testing::AssertionSuccess();
  }

  std::int64_t rows;
  std::int64_t heads;
  std::int64_t width;
  std::int64_t pitch = heads * width + 3;
  std::vector<float> values = std::vector<float>(to_size(rows * pitch), std::numeric_limits<float>::quiet_NaN());
  std::vector<float> gradient = values;
  std::vector<double> expected = std::vector<double>(values.size());
  std::vector<double> magnitude = expected;
};

// A layer on a graph with a hub at each end, whose last source and last target have no edge.
class attention_layer {
 public:
  static constexpr std::int64_t sources = 40;
  static constexpr std::int64_t targets = 30;
  static constexpr float factor = 0.3F;

  attention_layer(score_form form, std::int64_t edges, std::int64_t heads, std::int64_t width, std::int64_t value_width)
      : form_(form),
        x(random_, sources, heads, form == score_form::gat ? 1 : width),
        y(random_, targets, heads, x.width),
        a(random_, 1, heads, width),
        v(random_, sources, heads, value_width),
        out(random_, targets, heads, values().width),
        grad_out(random_, targets, heads, out.width),
        stats(random_, targets, heads, 2) {
    for (std::int64_t e = 0; e < edges; ++e) {
      source.push_back(random_.chance(0.4) ? 3 : random_.between(0, sources - 2));
      target.push_back(random_.chance(0.4) ? 5 : random_.between(0, targets - 2));
    }
  }

  headed_rows& values() { return form_ == score_form::gatv2 ? x : v; }

  // Fills in out and stats too.
  void run_plain_loop() {
    for (std::int64_t t = 0; t < targets; ++t) {
      for (std::int64_t h = 0; h < out.heads; ++h) attend(t, h);
    }
  }

  // The groups may be those of another graph with the same edges.
  template <class Graph>
  void run_backward(int threads, const Graph& graph, const Graph& grouped) {
    const auto backward = [&](const auto& scores) {
      strew::attention_backward(strew::par.threads(threads), scores,
                                strew::gathered(values().tracked(), graph.sources()), grouped.targets(),
                                strew::outputs(out.view(), stats.view()), grad_out.view());
    };
    const auto from = [&](const auto& table) { return strew::gathered(table, graph.sources()); };
    const auto to = [&](const auto& table) { return strew::expanded(table, graph.targets()); };
    switch (form_) {
      case score_form::gat:
        return backward(strew::leaky_relu(from(x.tracked_numbers()) + to(y.tracked_numbers()), factor));
      case score_form::dot: return backward(strew::row_sum(to(y.tracked()) * from(x.tracked())) * factor);
      default:
        return backward(strew::row_sum(a.tracked() * strew::leaky_relu(from(x.tracked()) + to(y.tracked()), factor)));
    }
  }

  void expect_gradients() {
    EXPECT_TRUE(x.has_expected_gradient());
    EXPECT_TRUE(y.has_expected_gradient());
    EXPECT_TRUE((form_ == score_form::gatv2 ? a : v).has_expected_gradient());
  }

 private:
  static double slope(double sum) { return sum > 0 ? 1 : double{factor}; }

  double score(std::int64_t s, std::int64_t t, std::int64_t h) const {
    double total = 0;
    for (std::int64_t k = 0; k < x.width; ++k) {
      const double sum = x(s, h, k) + y(t, h, k);
      const double weight = form_ == score_form::gatv2 ? a(0, h, k) : 1;
      total += form_ == score_form::dot ? x(s, h, k) * y(t, h, k) * double{factor} : weight * sum * slope(sum);
    }
    return total;
  }

  void pass_on(std::int64_t s, std::int64_t t, std::int64_t h, double grad) {
    for (std::int64_t k = 0; k < x.width; ++k) {
      const double sum = x(s, h, k) + y(t, h, k);
      const double by_sum = grad * slope(sum) * (form_ == score_form::gatv2 ? a(0, h, k) : 1);
      x.add_term(s, h, k, form_ == score_form::dot ? grad * double{factor} * y(t, h, k) : by_sum);
      y.add_term(t, h, k, form_ == score_form::dot ? grad * double{factor} * x(s, h, k) : by_sum);
      if (form_ == score_form::gatv2) a.add_term(0, h, k, grad * sum * slope(sum));
    }
  }

  void attend(std::int64_t t, std::int64_t h) {
    std::vector<std::int64_t> neighbours;
    double largest = -std::numeric_limits<double>::infinity();
    for (std::size_t e = 0; e < source.size(); ++e) {
      if (target[e] != t || std::isinf(score(source[e], t, h))) continue;
      neighbours.push_back(source[e]);
      largest = std::max(largest, score(source[e], t, h));
    }
    double total = 0;
    for (const std::int64_t s : neighbours) total += std::exp(score(s, t, h) - largest);
    stats.values[stats.at(t, h, 0)] = static_cast<float>(largest);
    stats.values[stats.at(t, h, 1)] = static_cast<float>(total);

    std::vector<double> sums(to_size(out.width));
    for (const std::int64_t s : neighbours) {
      const double share = std::exp(score(s, t, h) - largest) / total;
      for (std::int64_t k = 0; k < out.width; ++k) sums[to_size(k)] += share * values()(s, h, k);
    }
    for (std::int64_t k = 0; k < out.width; ++k) out.values[out.at(t, h, k)] = static_cast<float>(sums[to_size(k)]);
    for (const std::int64_t s : neighbours) {
      const double share = std::exp(score(s, t, h) - largest) / total;
      double grad = 0;
      for (std::int64_t k = 0; k < out.width; ++k) {
        grad += share * grad_out(t, h, k) * (values()(s, h, k) - out(t, h, k));
        values().add_term(s, h, k, share * grad_out(t, h, k));
      }
      pass_on(s, t, h, grad);
    }
  }

  score_form form_;
  random_source random_{"graph attention"};

 public:
  std::vector<std::int64_t> source, target;
  headed_rows x, y, a, v, out, grad_out, stats;
};

class graph_attention : public testing::TestWithParam<score_form> {
 protected:
  void SetUp() override {
    strew::detail::cpu::watch_variants([](const char* name) {
      attention_loops += std::string(name).rfind("attention", 0) == 0 ? 1 : 0;
      return true;
    });
  }

  void TearDown() override { strew::detail::cpu::watch_variants(nullptr); }

  static auto graph_of(const attention_layer& layer) {
    return strew::make_graph(strew::seq, layer.source, layer.target, layer.sources, layer.targets);
  }

  // Returns whether the call took the two passes.
  template <class Graph>
  static bool check(attention_layer& layer, const Graph& graph, const Graph& grouped) {
    attention_loops = 0;
    layer.run_plain_loop();
    layer.run_backward(1, graph, grouped);
    layer.expect_gradients();
    return attention_loops == 2;
  }

  static bool check(attention_layer& layer) {
    const auto graph = graph_of(layer);
    return check(layer, graph, graph);
  }

  static inline int attention_loops = 0;
};

TEST_P(graph_attention, takes_every_number_of_heads_and_width) {
  for (const std::int64_t heads : {2, 4, 9}) {
    for (const std::int64_t width : {1, 3, 4, 7, 8, 16, 21, 32, 50}) {
      SCOPED_TRACE(testing::Message() << heads << " heads of " << width);
      attention_layer layer(GetParam(), 150, heads, width, heads == 4 ? width : width + 5);
      EXPECT_TRUE(check(layer));
    }
  }
}

TEST_P(graph_attention, takes_a_graph_without_edges) {
  attention_layer layer(GetParam(), 0, 2, 8, 8);
  EXPECT_TRUE(check(layer));
}

TEST_P(graph_attention, cuts_hubs_alike_for_any_number_of_threads) {
  attention_layer layer(GetParam(), 30000, 5, 9, 9);
  ASSERT_TRUE(check(layer));
  const attention_layer alone = layer;
  const auto graph = graph_of(layer);
  layer.run_backward(5, graph, graph);
  const auto same = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  for (const auto rows : {&attention_layer::x, &attention_layer::y, &attention_layer::a, &attention_layer::v}) {
    const std::vector<float>& found = (layer.*rows).gradient;
    EXPECT_TRUE(std::equal(found.begin(), found.end(), (alone.*rows).gradient.begin(), same));
  }
}

TEST_P(graph_attention, leaves_out_a_masked_edge_whose_values_are_no_numbers) {
  attention_layer layer(GetParam(), 150, 5, 9, 9);
  for (std::int64_t h = 0; h < 5; ++h) {
    layer.x.values[layer.x.at(3, h, 0)] = -std::numeric_limits<float>::infinity();
    layer.v.values[layer.v.at(3, h, 1)] = std::numeric_limits<float>::quiet_NaN();
    layer.a.values[layer.a.at(0, h, 0)] = 1;
    for (std::int64_t t = 0; t < layer.targets; ++t) layer.y.values[layer.y.at(t, h, 0)] = 0.5;
  }
  EXPECT_TRUE(check(layer));
}

TEST_P(graph_attention, leaves_one_head_and_a_second_graph_to_the_general_way) {
  attention_layer one_head(GetParam(), 150, 1, 8, 8);
  EXPECT_FALSE(check(one_head));
  attention_layer layer(GetParam(), 150, 2, 8, 8);
  EXPECT_FALSE(check(layer, graph_of(layer), graph_of(layer)));
}

INSTANTIATE_TEST_SUITE_P(forms, graph_attention, testing::Values(score_form::gat, score_form::dot, score_form::gatv2));

TEST(graph_attention_operands, may_share_a_gradient) {
  const std::vector<int> source{0, 1, 1, 2}, target{1, 0, 2, 2};
  const auto graph = strew::make_graph(strew::seq, source, target, 3);
  random_source random("shared gradient");
  headed_rows x(random, 3, 2, 8), out = x, stats(random, 3, 2, 2), grad_out(random, 3, 2, 8);
  headed_rows query = x, key = x, value = x;
  const auto attend = [&](headed_rows& q, headed_rows& k, headed_rows& v) {
    const auto scores =
        strew::row_sum(strew::expanded(q.tracked(), graph.targets()) * strew::gathered(k.tracked(), graph.sources())) *
        1.0F;
    strew::attention_backward(strew::par, scores, strew::gathered(v.tracked(), graph.sources()), graph.targets(),
                              strew::outputs(out.view(), stats.view()), grad_out.view());
  };
  std::fill(stats.values.begin(), stats.values.end(), 1.0F);
  attend(query, key, value);
  for (const headed_rows* part : {&query, &key, &value}) {
    for (std::int64_t k = 0; k < 48; ++k) x.add_term(k / 16, 0, k % 16, part->gradient[x.at(k / 16, 0, k % 16)]);
  }
  attend(x, x, x);
  EXPECT_TRUE(x.has_expected_gradient());
}

}  // namespace
}  // namespace strew_test
