// make_tables and embedding_bags. The tables' values are eighths, so sums are exact in any order.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "support/placed_tables.hpp"

namespace strew_test {
namespace {

class many_bags : public tables_fixture {
 protected:
  // A model in the back end's memory.
  template <class T = float>
  struct staged {
    table_model model;
    table_values values;
    placed_tables<T> tables;
    buffer<std::int64_t> ids = place(model.ids);
    buffer<float> weights = place(model.weights);
    buffer<std::int64_t> offsets = place(model.offsets);
    buffer<float> out = place(floats(to_size(model.batch * model.columns()), -7));

    staged(random_source& random, const table_model& given, table_layout layout = table_layout::dense)
        : model(given), values(model.draw_tables(random)), tables(where(), model, values, layout) {}

    strew::view<float> rows() const { return out.view({model.batch, model.columns()}); }

    template <class Groups>
    void sum(const Groups& groups, const strew::options& opts = {}) const {
      run([&](const auto& p) {
        strew::embedding_bags(p, strew::make_tables(p, tables.views), padded_ids(model, ids), weights.view(), groups,
                              rows(), opts);
      });
    }

    testing::AssertionResult has(pooling how, double tolerance = 0) const {
      return are_near(out.read(), model.pool(values, how), tolerance);
    }
  };

  template <class T, class Reducer>
  static void expect_unweighted(const Reducer& reducer, pooling how, double tolerance) {
    random_source random("unweighted bags");
    for (std::int64_t trial = 0; trial < trials(20); ++trial) {
      staged<T> call(random, draw_model(random), draw_layout(random));
      call.model.is_weighted = false;
      run([&](const auto& p) {
        strew::embedding_bags(p, strew::make_tables(p, call.tables.views), padded_ids(call.model, call.ids),
                              strew::by_offsets(call.offsets.view()), call.rows(), reducer);
      });
      ASSERT_TRUE(call.has(how, tolerance)) << "trial " << trial;
    }
  }

  // The rows span [0, 15], so that 4 bits hold them exactly, and 8 bits to within a half's rounding of the scale.
  template <int Bits, class Layout>
  static void expect_quantized(const Layout& layout) {
    random_source random("quantised bags");
    for (std::int64_t trial = 0; trial < trials(20); ++trial) {
      staged<> call(random, draw_model(random));
      std::vector<buffer<std::uint8_t>> memory;
      const auto view_of = [&](std::size_t f) {
        const feature& shape = call.model.features[f];
        std::uint8_t* const bytes = memory[call.model.owner(f)].data();
        if constexpr (Bits == 8) return strew::quantized8(bytes, shape.rows, shape.width, layout);
        if constexpr (Bits == 4) return strew::quantized4(bytes, shape.rows, shape.width, layout);
      };
      std::vector<decltype(view_of(0))> views;
      for (std::size_t f = 0; f < call.values.size(); ++f) {
        const std::int64_t width = call.model.features[f].width;
        const std::int64_t rows = call.model.features[f].shares < 0 ? call.model.features[f].rows : 0;
        doubles& values = call.values[f];
        for (std::size_t k = 0; k < values.size(); ++k) {
          const std::size_t column = k % to_size(width);
          values[k] = static_cast<double>(column < 2 ? 15 * column : to_size(random.between(0, 15)));
        }
        const floats table(values.begin(), values.end());
        std::vector<std::uint8_t> bytes(to_size(rows * (Bits == 8 ? strew::quantized8_row_bytes(width, layout)
                                                                  : strew::quantized4_row_bytes(width, layout))));
        if constexpr (Bits == 8) strew::quantize8(strew::view(table, {rows, width}), bytes, layout);
        if constexpr (Bits == 4) strew::quantize4(strew::view(table, {rows, width}), bytes, layout);
        memory.push_back(place(bytes));
        views.push_back(view_of(f));
      }
      call.model.is_weighted = false;
      run([&](const auto& p) {
        strew::embedding_bags(p, strew::make_tables(p, views), padded_ids(call.model, call.ids),
                              strew::by_offsets(call.offsets.view()), call.rows());
      });
      ASSERT_TRUE(call.has(pooling::sum, Bits == 8 ? 1e-3 : 0)) << "trial " << trial;
    }
  }
};
STREW_FOR_EACH_POLICY(many_bags);

TEST_P(many_bags, by_offsets_starts_and_lengths) {
  random_source random("many bags");
  for (std::int64_t trial = 0; trial < trials(60); ++trial) {
    const staged<> call(random, draw_model(random), draw_layout(random));
    const table_model& model = call.model;
    longs lengths(model.offsets.size());
    std::adjacent_difference(model.offsets.begin(), model.offsets.end(), lengths.begin());
    const auto sizes = place(longs(lengths.begin() + 1, lengths.end()));
    if (trial % 3 == 0) call.sum(strew::by_offsets(call.offsets.view()));
    if (trial % 3 == 1) call.sum(strew::by_starts(call.offsets.view({length(lengths) - 1})));
    if (trial % 3 == 2) call.sum(strew::by_lengths(sizes.view({length(model.features), model.batch})));
    ASSERT_TRUE(call.has(pooling::sum)) << "trial " << trial;
  }
}

TEST_P(many_bags, of_one_size) {
  random_source random("equal bags");
  for (std::int64_t trial = 0; trial < trials(15); ++trial) {
    const staged<> call(random, draw_model(random, true));
    call.sum(strew::by_size(call.model.features[0].longest_bag));
    ASSERT_TRUE(call.has(pooling::sum)) << "trial " << trial;
  }
}

TEST_P(many_bags, by_ids_in_any_order_and_by_a_plan) {
  random_source random("bags by ids");
  for (std::int64_t trial = 0; trial < trials(30); ++trial) {
    staged<> call(random, draw_model(random));
    const std::int64_t count = length(call.model.offsets) - 1;
    longs bags;
    for (std::int64_t bag = 0; bag < count; ++bag) bags.resize(to_size(call.model.offsets[to_size(bag + 1)]), bag);
    if (trial % 3 == 0) {
      const auto sorted = place(bags);
      call.sum(strew::by_sorted_index(sorted.view()));
    } else {
      call.ids = place(longs(call.model.ids.rbegin(), call.model.ids.rend()));
      call.weights = place(floats(call.model.weights.rbegin(), call.model.weights.rend()));
      const auto reversed = place(longs(bags.rbegin(), bags.rend()));
      const auto index = strew::by_index(reversed.view(), count);
      if (trial % 3 == 1) call.sum(index);
      if (trial % 3 == 2) run([&](const auto& p) { call.sum(strew::make_plan(p, index)); });
    }
    ASSERT_TRUE(call.has(pooling::sum)) << "trial " << trial;
  }
}

TEST_P(many_bags, mean_of_half) { expect_unweighted<strew::half>(strew::mean{}, pooling::mean, 1e-6); }
TEST_P(many_bags, max_of_bfloat16) { expect_unweighted<strew::bfloat16>(strew::max{}, pooling::max, 0); }
TEST_P(many_bags, sqrt_n_of_double) { expect_unweighted<double>(strew::sqrt_n{}, pooling::sqrt_n, 1e-6); }
TEST_P(many_bags, of_8_bits_as_torch_has_them) { expect_quantized<8>(strew::scale_bias_last{}); }
TEST_P(many_bags, of_4_bits_as_fbgemm_has_them) { expect_quantized<4>(strew::scale_bias_first{16}); }

TEST_P(many_bags, that_are_long_and_differ_in_width) {
  random_source random("long bags");
  const std::int64_t longest = where().slowdown() > 1 ? 1500 : 40'000;
  const staged<> call(random, {random, {{50, 3, longest}, {9, 0, longest}, {70, 136, longest}, {5, 24, 2}}, 2});
  call.sum(strew::by_offsets(call.offsets.view()));
  EXPECT_TRUE(call.has(pooling::sum));
}

TEST_P(many_bags, add_to_out_or_keep_its_empty_bags) {
  random_source random("old values");
  staged<> call(random, {random, {{7, 12, 3}, {4, 5, 0}, {9, 20, 1}}, 6});
  const doubles sums = call.model.pool(call.values, pooling::sum);
  doubles expected = sums;
  for (double& value : expected) value -= 7;
  call.sum(strew::by_offsets(call.offsets.view()), strew::options().include_self());
  EXPECT_TRUE(are_near(call.out.read(), expected, 0));

  call.sum(strew::by_offsets(call.offsets.view()), strew::options().keep_empty());
  call.model.is_weighted = false;
  const doubles counts = call.model.pool(call.model.filled(1), pooling::sum);
  for (std::size_t k = 0; k < sums.size(); ++k) expected[k] = counts[k] > 0 ? sums[k] : -7;
  EXPECT_TRUE(are_near(call.out.read(), expected, 0));
}

TEST_P(many_bags, take_a_matrix_of_ids_with_gaps_and_fill_any_out) {
  const auto values = place(floats{1, 2, 10, 20, 30, 40});
  const auto ids = place(longs{1, 0, 9, 1, 1, 9, 0, 0, 9, 1, 0, 9});
  const auto weights = place(floats(8, 1));
  const auto out = place(floats(6));
  run([&](const auto& p) {
    const auto tables = strew::make_tables(p, {values.view({2}), strew::view(values.data() + 2, {2, 2})});
    EXPECT_EQ(tables.feature_count(), 2);
    EXPECT_EQ(tables.total_width(), 3);
    strew::embedding_bags(p, tables, strew::view(ids.data(), {4, 2}, {3, 1}), weights.view(), strew::by_size(2),
                          strew::view(out.data(), {2, 3}, {1, 2}));
  });
  EXPECT_EQ(out.read(), (floats{3, 4, 20, 40, 40, 60}));
}

TEST_P(many_bags, ignore_the_lookups_outside_all_bags) {
  random_source random("outside");
  table_model model(random, {{4, 8, 2}, {6, 3, 2}}, 3, true);
  model.offsets.front() = 1;
  --model.offsets.back();
  model.ids.front() = model.ids.back() = 99;
  const staged<> call(random, model);
  call.sum(strew::by_offsets(call.offsets.view()));
  EXPECT_TRUE(call.has(pooling::sum));
}

TEST_P(many_bags, may_be_none) {
  random_source random("no bags");
  for (const table_model& model : {table_model(random, {}, 3), table_model(random, {{4, 8, 2}}, 0),
                                   table_model(random, {{0, 8, 0}, {3, 0, 2}}, 3)}) {
    const staged<> call(random, model);
    call.sum(strew::by_offsets(call.offsets.view()));
    EXPECT_TRUE(call.has(pooling::sum));
  }
}

TEST_P(many_bags, name_the_feature_of_a_bad_id) {
  random_source random("bad ids");
  table_model model(random, {{50, 8, 3}, {20, 4, 3}, {50, 8, 3, 0}}, 400, true);
  model.ids[2000] = 20;  // A row of the other table
  model.ids[3000] = -5;
  const staged<> call(random, model);
  const auto bags = strew::by_offsets(call.offsets.view());
  EXPECT_TRUE(throws_index_error([&] { call.sum(bags); }, 2000, {"ids[2000] = 20", "feature 1", "[0, 20)"}));
  if (!where().stops_at_bad_ids()) {
    EXPECT_TRUE(call.has(pooling::sum));
  }
  call.sum(bags, strew::options().skip_out_of_range());
  EXPECT_TRUE(call.has(pooling::sum));
}

TEST_P(many_bags, blame_bad_offsets_and_not_the_ids_that_they_misplace) {
  random_source random("bad offsets");
  table_model model(random, {{2, 8, 3}, {1000, 4, 3}, {2, 8, 3}}, 4, true);
  model.offsets[4] = 30;
  const staged<> call(random, model);
  EXPECT_TRUE(throws_index_error([&] { call.sum(strew::by_offsets(call.offsets.view())); }, 5,
                                 {"offsets[5] = 15", "feature 1"}));
  longs lengths(12, 3);
  lengths[9] = -1;
  const auto sizes = place(lengths);
  EXPECT_TRUE(throws_index_error([&] { call.sum(strew::by_lengths(sizes.view())); }, 9, {"lengths[9]", "feature 2"}));
}

TEST_P(many_bags, refuse_shapes_that_do_not_fit) {
  random_source random("shapes");
  const staged<> call(random, {random, {{4, 8, 2}, {6, 4, 2}}, 3, true});
  const auto into = [&](const strew::view<float>& out, std::int64_t offsets, std::int64_t weights) {
    return [&, out, offsets, weights] {
      run([&](const auto& p) {
        strew::embedding_bags(p, strew::make_tables(p, call.tables.views), call.ids.view(),
                              call.weights.view({weights}), strew::by_offsets(call.offsets.view({offsets})), out);
      });
    };
  };
  EXPECT_TRUE(throws_shape_error(into(call.out.view({3, 11}), 7, 12), {"out", "[3, 11]", "[batch, 12]"}));
  EXPECT_TRUE(throws_shape_error(into(call.out.view(), 7, 12), {"strew::view"}));
  EXPECT_TRUE(throws_shape_error(into(call.rows(), 4, 12), {"offsets has 4", "2 features", "need 7"}));
  EXPECT_TRUE(throws_shape_error(into(call.rows(), 7, 11), {"weights", "11", "12"}));
  EXPECT_TRUE(throws_shape_error(into(strew::view(call.tables.views[1].data(), {2, 12}), 5, 12),
                                 {"out overlaps", "feature 1"}));
}

TEST_P(many_bags, refuse_input_that_goes_sample_by_sample) {
  const auto table = place(floats{1, 2, 3, 4, 5, 6});
  const auto ids = place(longs{0, 1, 1, 2, 2, 0});  // Of three samples, for two features
  const auto ones = place(longs(6, 1));
  const auto pool = [&](const strew::view<std::int64_t>& looked_up, const auto& groups) {
    return result(floats(6), [&](const auto& p, const buffer<float>& out) {
      const auto tables = strew::make_tables(p, {table.view({3}), strew::view(table.data() + 3, {3})});
      strew::embedding_bags(p, tables, looked_up, groups, out.view({3, 2}));
    });
  };
  EXPECT_TRUE(throws_shape_error(
      [&] {
        pool(ids.view({3, 2}), strew::by_size(1));
      },
      {"ids has shape [3, 2]", "[2, 3]"}));
  EXPECT_TRUE(throws_shape_error(
      [&] {
        pool(ids.view(), strew::by_lengths(ones.view({3, 2})));
      },
      {"lengths has shape"}));
  EXPECT_EQ(pool(strew::view(ids.data(), {2, 3}, {1, 2}), strew::by_size(1)), (floats{1, 5, 2, 6, 3, 4}));
}

TEST_P(many_bags, refuse_tables_that_overlap_unless_they_are_one_view) {
  const auto memory = place(floats(60));
  const auto make = [](const std::vector<strew::view<float>>& views) {
    return [views] { run([&](const auto& p) { strew::make_tables(p, views); }); };
  };
  const auto at = [&](std::int64_t first, const shape& extents, const shape& strides) {
    return strew::view(memory.data() + first, extents, strides);
  };
  const auto left = at(0, {10, 2}, {6, 1});
  const auto right = at(2, {10, 4}, {6, 1});
  EXPECT_NO_THROW(make({right, left, right, left})());
  EXPECT_TRUE(throws_shape_error(make({right, left, at(0, {9, 2}, {6, 1})}), {"features 1 and 2", "same view"}));
  EXPECT_TRUE(throws_shape_error(make({left, at(2, {1, 2}, {2, 1}), at(55, {1, 1}, {1, 1})}), {"features 0 and 2"}));
  EXPECT_TRUE(throws_shape_error(make({at(0, {5, 2}, {0, 1})}), {"feature 0", "overlaps itself"}));
  EXPECT_TRUE(throws_shape_error(make({left, memory.view({1, 1, 1})}), {"feature 1", "[rows, width]"}));
}

}  // namespace
}  // namespace strew_test
