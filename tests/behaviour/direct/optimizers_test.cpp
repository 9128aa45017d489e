// embedding_bags_update, against each optimiser's formula in double.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "support/placed_tables.hpp"

namespace strew_test {
namespace {

// Both kinds of state: momentum, scaled by the largest root mean square that the row has had.
struct clipped_momentum {
  static constexpr int row_states = 1;

  struct for_elements {
    float rate;

    STREW_HOST_DEVICE float operator()(float weight, float gradient, float& velocity) const {
      velocity = velocity / 2 + gradient;
      return weight - rate * velocity;
    }
  };

  STREW_HOST_DEVICE static for_elements for_row(float mean_square, float& largest) {
    if (mean_square > largest) largest = mean_square;
    return {1 / (1 + largest)};
  }
};

// Shows if a row is visited twice, or is visited though it has no look-up.
struct counts_visits {
  STREW_HOST_DEVICE float operator()(float weight, float gradient) const { return 2 * weight + gradient + 1; }
};

class optimizers : public tables_fixture {
 protected:
  static constexpr double rate = 0.125;
  static constexpr double epsilon = 0.25;  // So that a gradient near 0 does not magnify rounding
  static constexpr double decay = 0.0625;

  // The weights and the states of one row in the reference.
  struct row {
    double* weights;
    double* first;
    double* second;
    double& for_row;
  };
  using formula = std::function<void(const row&, const doubles& gradient, int step)>;

  template <class T = float, class State = float>
  struct trainee {
    table_model model;
    table_values weights;
    table_values first = model.filled(0.5);
    table_values second = model.filled(0.25);
    table_values for_rows = model.filled(1, 1);
    placed_tables<T> tables;
    placed_tables<State> firsts;
    placed_tables<State> seconds;
    placed_tables<State> rows;
    buffer<std::int64_t> ids = place(model.ids);
    buffer<float> factors = place(model.weights);
    buffer<std::int64_t> offsets = place(model.offsets);
    floats gradients = floats(to_size(model.batch * model.columns()), 0);
    buffer<float> grad_out = place(gradients);

    trainee(random_source& random, const table_model& given, table_layout layout = table_layout::dense)
        : model(given),
          weights(model.draw_tables(random)),
          tables(where(), model, weights, layout),
          firsts(where(), model, first, layout),
          seconds(where(), model, second),
          rows(where(), model, for_rows, layout, 1) {
      draw_gradients(random);
    }

    void draw_gradients(random_source& random) {
      for (float& value : gradients) value = static_cast<float>(random.between(-8, 8)) / 8;
      grad_out = place(gradients);
    }

    template <class Policy, class Optimizer, class Reducer = strew::sum<>>
    void step(const Policy& p, const Optimizer& optimizer, const Reducer& reducer = {},
              const strew::options& opts = {}) const {
      strew::embedding_bags_update(p, strew::make_tables(p, tables.views), padded_ids(model, ids), factors.view(),
                                   strew::by_offsets(offsets.view()), grad_out.view({model.batch, model.columns()}),
                                   optimizer, reducer, opts);
    }

    void follow(const formula& update, pooling how, int number = 1, double weight_decay = 0) {
      model.for_each_gradient(gradients, how, [&](std::size_t table, std::size_t id, doubles gradient) {
        const std::size_t at = id * gradient.size();
        for (std::size_t c = 0; c < gradient.size(); ++c) gradient[c] += weight_decay * weights[table][at + c];
        update({&weights[table][at], &first[table][at], &second[table][at], for_rows[table][id]}, gradient, number);
      });
    }

    testing::AssertionResult agrees(double tolerance) const {
      if (auto result = are_near(tables.read(), weights, tolerance); !result) return result;
      if (auto result = are_near(firsts.read(), first, tolerance); !result) return result << " of the first state";
      if (auto result = are_near(seconds.read(), second, tolerance); !result) return result << " of the second state";
      return are_near(rows.read(), for_rows, tolerance) << " of the rows' state";
    }
  };

  // Trains random models for two steps. make(policy, trainee, step) gives the optimiser.
  template <class T = float, class Reducer, class Make>
  static void expect_formula(const Reducer& reducer, pooling how, const formula& update, const Make& make,
                             double tolerance = 1e-4) {
    random_source random("optimisers");
    for (std::int64_t trial = 0; trial < trials(20); ++trial) {
      trainee<T, T> own(random, draw_model(random), draw_layout(random));
      for (int step = 1; step <= 2; ++step) {
        const double weight_decay = step == 1 ? decay : 0;
        own.draw_gradients(random);
        run([&](const auto& p) { own.step(p, make(p, own, step).weight_decay(weight_decay), reducer); });
        own.follow(update, how, step, weight_decay);
      }
      ASSERT_TRUE(own.agrees(tolerance)) << "trial " << trial;
    }
  }

  static double mean_square(const doubles& g) {
    return std::inner_product(g.begin(), g.end(), g.begin(), 0.0) / static_cast<double>(g.size());
  }

  static void by_sgd(const row& r, const doubles& g, int /*step*/) {
    for (std::size_t c = 0; c < g.size(); ++c) r.weights[c] -= rate * g[c];
  }

  static void by_adagrad(const row& r, const doubles& g, int /*step*/) {
    for (std::size_t c = 0; c < g.size(); ++c)
      r.weights[c] -= rate * g[c] / (std::sqrt(r.first[c] += g[c] * g[c]) + epsilon);
  }

  static void by_rowwise_adagrad(const row& r, const doubles& g, int /*step*/) {
    r.for_row += mean_square(g);
    for (std::size_t c = 0; c < g.size(); ++c) r.weights[c] -= rate * g[c] / (std::sqrt(r.for_row) + epsilon);
  }

  static void by_adam(const row& r, const doubles& g, int step) {
    const double corrected = rate * std::sqrt(1 - std::pow(0.75, step)) / (1 - std::pow(0.5, step));
    for (std::size_t c = 0; c < g.size(); ++c) {
      r.first[c] = 0.5 * r.first[c] + 0.5 * g[c];
      r.second[c] = 0.75 * r.second[c] + 0.25 * g[c] * g[c];
      r.weights[c] -= corrected * r.first[c] / (std::sqrt(r.second[c]) + epsilon);
    }
  }

  static void by_counting(const row& r, const doubles& g, int /*step*/) {
    for (std::size_t c = 0; c < g.size(); ++c) r.weights[c] = 2 * r.weights[c] + g[c] + 1;
  }

  template <class Policy, class Trainee, class Step>
  static auto adam_of(const Policy& p, const Trainee& own, const Step& step) {
    return strew::adam(strew::make_tables(p, own.firsts.views), strew::make_tables(p, own.seconds.views), step, rate,
                       0.5, 0.75, epsilon);
  }

  // The table [4, 250] after 64 steps, each of which adds `change` to every element.
  template <class T>
  static doubles after_small_steps(float start, float change, std::uint64_t seed) {
    const auto table = place(std::vector<T>(1000, T(start)));
    const auto ids = place(longs{0, 1, 2, 3});
    const auto ones = place(floats(4, 1));
    const auto grad_out = place(floats(250, -change));
    run([&](const auto& p) {
      const auto tables = strew::make_tables(p, {table.view({4, 250})});
      for (int step = 0; step < 64; ++step) {
        strew::embedding_bags_update(p, tables, ids.view(), ones.view(), strew::by_size(4), grad_out.view({1, 250}),
                                     strew::sgd(1).seed(seed));
      }
    });
    const std::vector<T> values = table.read();
    return {values.begin(), values.end()};
  }

  // A step is a 16th of the last bit, so an element moves by 4 on average, with a deviation under 2. That of the mean
  // is 0.06.
  template <class T>
  static void expect_small_steps_to_add_up(float start, float last_bit) {
    const doubles values = after_small_steps<T>(start, last_bit / 16, 0);
    const double moved = (std::accumulate(values.begin(), values.end(), 0.0) / 1000 - start) / last_bit;
    EXPECT_NEAR(moved, 4, 0.25) << "from " << start;
    const auto unmoved = std::count(values.begin(), values.end(), start);
    EXPECT_LT(unmoved, 40) << "from " << start;  // 16 are expected.
  }
};
STREW_FOR_EACH_POLICY(optimizers);

TEST_P(optimizers, sgd) {
  expect_formula(strew::sqrt_n{}, pooling::sqrt_n, by_sgd, [](const auto&...) { return strew::sgd(rate); });
}

TEST_P(optimizers, adagrad) {
  expect_formula(strew::sum{}, pooling::sum, by_adagrad, [](const auto& p, const auto& own, int /*step*/) {
    return strew::adagrad(strew::make_tables(p, own.firsts.views), rate, epsilon);
  });
}

TEST_P(optimizers, rowwise_adagrad) {
  expect_formula(strew::mean{}, pooling::mean, by_rowwise_adagrad, [](const auto& p, const auto& own, int /*step*/) {
    return strew::rowwise_adagrad(strew::make_tables(p, own.rows.views), rate, epsilon);
  });
}

TEST_P(optimizers, adam_in_double) {
  expect_formula<double>(
      strew::mean{}, pooling::mean, by_adam,
      [](const auto& p, const auto& own, int step) { return adam_of(p, own, step); }, 1e-12);
}

TEST_P(optimizers, of_the_users_own) {
  const auto by_momentum = [](const row& r, const doubles& g, int /*step*/) {
    r.for_row = std::max(r.for_row, mean_square(g));
    for (std::size_t c = 0; c < g.size(); ++c) r.weights[c] -= (r.first[c] = r.first[c] / 2 + g[c]) / (1 + r.for_row);
  };
  expect_formula(strew::sum{}, pooling::sum, by_momentum, [](const auto& p, const auto& own, int /*step*/) {
    return strew::optimizer(clipped_momentum{}, strew::make_tables(p, own.rows.views),
                            strew::make_tables(p, own.firsts.views));
  });
}

TEST_P(optimizers, visit_each_row_once_with_a_hub_and_at_any_width) {
  random_source random("hubs");
  const std::int64_t scale = where().slowdown() > 1 ? 1 : 40;
  table_model hubs(random, {{500, 24, 20, -1, 0.5}, {3, 1, 4}, {500, 24, 6, 0, 0.5}, {40, 7, 2}}, 150 * scale);
  hubs.is_padded = true;
  for (const table_model& model : {hubs, table_model(random, {{3, 2100, 150 * scale, -1, 0.9}, {9, 5, 3}}, 2)}) {
    trainee<> own(random, model);
    run([&](const auto& p) { own.step(p, counts_visits{}); });
    own.follow(by_counting, pooling::sum);
    EXPECT_TRUE(own.agrees(0));
  }
}

TEST_P(optimizers, give_the_same_bits_under_any_policy_and_alignment) {
  random_source random("bits");
  const table_model model(random, {{90, 40, 9, -1, 0.5}, {30, 132, 3}}, where().slowdown() > 1 ? 40 : 4000);
  const auto train = [&](const backend& under, table_layout layout) {
    random_source values("values");
    trainee<> own(values, model, layout);
    for (float& value : own.gradients) value = static_cast<float>(values.fraction());
    own.grad_out = place(own.gradients);
    with_policy(under, [&](const auto& p) {
      own.step(p, strew::rowwise_adagrad(strew::make_tables(p, own.rows.views), rate), strew::mean{});
    });
    return own.tables.read();
  };
  EXPECT_TRUE(train(where(), table_layout::gapped) == train(*backends()[0], table_layout::dense));
}

TEST_P(optimizers, take_unweighted_bags_by_any_index_and_a_gradient_with_any_strides) {
  const auto values = place(floats{0, 0, 0, 0, 0, 0});
  const auto ids = place(ints{1, 0, 1, 1, 7});
  const auto bags = place(ints{3, 1, 0, 1, -1});
  const auto gradients = place(floats{1, 2, 4, 8, 16, 32});  // Its rows are {32, 8, 2} and {16, 4, 1}.
  run([&](const auto& p) {
    const auto tables = strew::make_tables(p, {values.view({2}), strew::view(values.data() + 2, {2, 2})});
    strew::embedding_bags_update(p, tables, ids.view(), strew::by_index(strew::padded(bags.view(), -1)),
                                 strew::view(gradients.data() + 5, {2, 3}, {-1, -2}), strew::sgd(-1));
  });
  EXPECT_EQ(values.read(), (floats{16, 48, 0, 0, 4, 1}));
}

TEST_P(optimizers, read_the_rate_and_the_step_from_arrays) {
  random_source random("arrays");
  trainee<double, double> own(random, {random, {{9, 6, 3}}, 4});
  const auto rates = place(floats{static_cast<float>(rate)});
  const auto steps = place(ints{3, 0});
  const auto step_with = [&](const int* number) {
    run([&](const auto& p) {
      own.step(p,
               strew::adam(strew::make_tables(p, own.firsts.views), strew::make_tables(p, own.seconds.views),
                           strew::view(number, {1}), rates.view(), 0.5, 0.75, epsilon),
               strew::mean{});
    });
  };
  step_with(steps.data());
  own.follow(by_adam, pooling::mean, 3);
  EXPECT_TRUE(own.agrees(1e-12));

  EXPECT_TRUE(throws_error([&] { step_with(steps.data() + 1); }, {"step is 0", "from 1"}));
  EXPECT_TRUE(throws_error([&] { run([&](const auto& p) { own.step(p, adam_of(p, own, 0), strew::mean{}); }); },
                           {"step is 0"}));
  const auto descend = [&](const auto& by) { run([&](const auto& p) { own.step(p, strew::sgd(by), strew::mean{}); }); };
  EXPECT_TRUE(throws_error([&] { descend(NAN); }, {"rate is not finite"}));
  EXPECT_TRUE(throws_error([&] { descend(place(floats{INFINITY}).view()); }, {"rate is not finite"}));
  EXPECT_TRUE(throws_error([&] { static_cast<void>(strew::sgd(1).weight_decay(NAN)); }, {"decay must be finite"}));
  EXPECT_TRUE(own.agrees(1e-12));
  EXPECT_TRUE(throws_shape_error([&] { strew::sgd(steps.view()); }, {"rate has 2 elements"}));
}

TEST_P(optimizers, lose_no_small_steps_in_16_bits) {
  expect_small_steps_to_add_up<strew::bfloat16>(-1.5F, 0x1p-7F);
  expect_small_steps_to_add_up<strew::half>(1, 0x1p-10F);
  expect_small_steps_to_add_up<strew::half>(0x1p-20F, 0x1p-24F);
}

TEST_P(optimizers, round_alike_from_the_same_seed) {
  const doubles first = after_small_steps<strew::half>(1, 0x1p-12F, 5);
  EXPECT_TRUE(after_small_steps<strew::half>(1, 0x1p-12F, 5) == first);
  EXPECT_FALSE(after_small_steps<strew::half>(1, 0x1p-12F, 6) == first);
}

TEST_P(optimizers, round_no_value_that_16_bits_hold) {
  const floats exact{0, -1, 0x1p-24F, -0x1.ff8p-15F, 65504, -65504, INFINITY, 0x1.004p3F, 3};
  const auto table = place(std::vector<strew::half>(exact.size()));
  const auto id = place(longs{0});
  const auto one = place(floats{1});
  const auto grad_out = place(exact);
  run([&](const auto& p) {
    strew::embedding_bags_update(p, strew::make_tables(p, {table.view({1, 9})}), id.view(), one.view(),
                                 strew::by_size(1), grad_out.view({1, 9}), strew::sgd(-1));
  });
  const std::vector<strew::half> stored = table.read();
  EXPECT_EQ(floats(stored.begin(), stored.end()), exact);
}

TEST_P(optimizers, change_nothing_after_bad_input_in_the_last_feature) {
  random_source random("nothing lost");
  table_model model(random, {{50, 8, 3}, {20, 4, 3}}, 200, true);
  model.ids[1199] = 20;
  trainee<> own(random, model);
  const auto step = [&](const strew::options& opts) {
    run([&](const auto& p) {
      own.step(p, strew::rowwise_adagrad(strew::make_tables(p, own.rows.views), rate, epsilon), strew::mean{}, opts);
    });
  };
  EXPECT_TRUE(throws_index_error([&] { step({}); }, 1199, {"ids[1199] = 20", "feature 1"}));
  if (!where().stops_at_bad_ids()) own.follow(by_rowwise_adagrad, pooling::mean);
  EXPECT_TRUE(own.agrees(where().stops_at_bad_ids() ? 0 : 1e-5));

  step(strew::options().skip_out_of_range());
  own.follow(by_rowwise_adagrad, pooling::mean);
  EXPECT_TRUE(own.agrees(1e-5));

  const table_values before = own.tables.read();
  model.offsets[399] = 1201;
  own.offsets = place(model.offsets);
  EXPECT_TRUE(throws_index_error([&] { step({}); }, 399, {"offsets[399] = 1201", "feature 1"}));
  EXPECT_TRUE(own.tables.read() == before);
}

TEST_P(optimizers, refuse_states_that_do_not_suit_the_tables) {
  random_source random("states");
  const trainee<> own(random, {random, {{5, 4, 2}, {5, 4, 2}, {5, 4, 2, 0}}, 3});
  using views = std::vector<strew::view<float>>;
  const auto with = [&](const views& sums) {
    return [&, sums] { run([&](const auto& p) { own.step(p, strew::adagrad(strew::make_tables(p, sums), rate)); }); };
  };
  const views& good = own.firsts.views;
  const views& others = own.seconds.views;
  EXPECT_TRUE(throws_shape_error(with({good[0], good[1]}), {"2 features", "there are 3"}));
  EXPECT_TRUE(throws_shape_error(with(own.rows.views), {"feature 0", "[5, 1]", "[5, 4]"}));
  EXPECT_TRUE(throws_shape_error(with({good[0], good[1], others[0]}), {"features 0 and 2", "share"}));
  EXPECT_TRUE(throws_shape_error(with({good[0], good[0], good[0]}), {"features 0 and 1", "share"}));
  EXPECT_TRUE(throws_shape_error(with({good[0], own.tables.views[0], good[0]}), {"state overlaps the table"}));
  const auto over_grad_out = own.grad_out.view({5, 4});
  EXPECT_TRUE(throws_shape_error(with({good[0], over_grad_out, good[0]}), {"grad_out overlaps", "feature 1"}));
  EXPECT_TRUE(own.agrees(0));

  const trainee<double, double> wide(random, own.model);
  run([&](const auto& p) {
    const auto state = strew::make_tables(p, wide.firsts.views);
    EXPECT_TRUE(throws_shape_error([&] { wide.step(p, strew::adam(state, state, 1, rate), strew::mean{}); },
                                   {"overlaps the other state"}));
    EXPECT_TRUE(throws_error([&] { strew::adam(state, state, 1, rate, 1.0); }, {"beta1"}));
    EXPECT_TRUE(throws_error([&] { strew::adagrad(state, rate, 0.0); }, {"epsilon"}));
  });
}

}  // namespace
}  // namespace strew_test
