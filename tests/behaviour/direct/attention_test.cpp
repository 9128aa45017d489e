// attention against a plain loop in double. Two sets of types serve all tests: stored floats, and a transformer's
// expressions on halves.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

constexpr float masked_score = -std::numeric_limits<float>::infinity();
constexpr float unread_value = std::numeric_limits<float>::quiet_NaN();

// Scores are [items, heads], and values [items, heads, width]. An item in no group has the id -1.
struct attention_case {
  std::int64_t heads;
  std::int64_t width;
  longs offsets{0};
  longs index = {};  // For each item, or for each of its heads
  floats scores = {};
  floats values = {};

  std::int64_t items() const { return length(scores) / heads; }
  std::int64_t groups() const { return length(offsets) - 1; }
};

struct attention_result {
  floats out;
  floats stats;
};

// Each result must be within `tolerance` of the sum of its terms' magnitudes.
testing::AssertionResult attends(const attention_case& given, const attention_result& found, double tolerance = 2e-5) {
  const std::size_t width = to_size(given.width);
  const auto row_of = [&](std::size_t k) {
    const std::int64_t group = given.index[given.index.size() == given.scores.size() ? k : k / to_size(given.heads)];
    return group < 0 || given.scores[k] == masked_score
               ? -1
               : group * given.heads + static_cast<std::int64_t>(k) % given.heads;
  };
  std::vector<double> largest(to_size(given.groups() * given.heads), masked_score);
  std::vector<double> totals(largest.size());
  std::vector<double> sums(largest.size() * width);
  std::vector<double> magnitudes(sums.size());
  for (std::size_t k = 0; k < given.scores.size(); ++k) {
    if (row_of(k) >= 0) largest[to_size(row_of(k))] = std::max<double>(largest[to_size(row_of(k))], given.scores[k]);
  }
  for (std::size_t k = 0; k < given.scores.size(); ++k) {
    if (row_of(k) < 0) continue;
    const std::size_t row = to_size(row_of(k));
    const double weight = std::exp(given.scores[k] - largest[row]);
    totals[row] += weight;
    for (std::size_t c = 0; c < width; ++c) {
      sums[row * width + c] += weight * given.values[k * width + c];
      magnitudes[row * width + c] += weight * std::abs(given.values[k * width + c]);
    }
  }
  const auto failure = [&](const char* name, std::size_t k, double actual, double expected) {
    return testing::AssertionFailure() << name << "[" << k << "] is " << actual << ", not " << expected << ", with "
                                       << given.heads << " heads of " << width;
  };
  for (std::size_t k = 0; k < sums.size(); ++k) {
    const double total = std::max(totals[k / width], 1.0);
    if (!(std::abs(found.out[k] - sums[k] / total) <= tolerance * magnitudes[k] / total))
      return failure("out", k, found.out[k], sums[k] / total);
  }
  for (std::size_t row = 0; !found.stats.empty() && row < totals.size(); ++row) {
    if (found.stats[2 * row] != largest[row]) return failure("largest", row, found.stats[2 * row], largest[row]);
    if (!(std::abs(found.stats[2 * row + 1] - totals[row]) <= 2e-5 * totals[row]))
      return failure("total", row, found.stats[2 * row + 1], totals[row]);
  }
  return testing::AssertionSuccess();
}

class attention : public direct_test {
 protected:
  // Some are empty, and some are longer than a tile or a chunk.
  const longs mixed_sizes{0, 3, 1, 0, 0, 64, 2, 65, 7, 150, 4, 5, 0};

  floats draw(std::int64_t count, double range) {
    floats values(to_size(count));
    for (float& value : values) value = static_cast<float>(range * (2 * random.fraction() - 1));
    return values;
  }

  attention_case draw_case(const longs& sizes, std::int64_t heads, std::int64_t width) {
    attention_case made{heads, width};
    for (const std::int64_t size : sizes) {
      made.index.insert(made.index.end(), to_size(size), made.groups());
      made.offsets.push_back(length(made.index));
    }
    made.scores = draw(length(made.index) * heads, 6);
    made.values = draw(length(made.scores) * width, 1);
    return made;
  }

  template <class Groups>
  static attention_result attend(const attention_case& given, const Groups& groups, const strew::options& opts = {}) {
    const auto scores = place(given.scores);
    const auto values = place(given.values);
    const auto out = place(floats(to_size(given.groups() * given.heads * given.width), 9));
    const auto stats = place(floats(to_size(given.groups() * given.heads * 2), 9));
    run([&](const auto& p) {
      strew::attention(p, scores.view({given.items(), given.heads}),
                       values.view({given.items(), given.heads, given.width}), groups,
                       strew::outputs(out.view({given.groups(), given.heads, given.width}),
                                      stats.view({given.groups(), given.heads, 2})),
                       opts);
    });
    return {out.read(), stats.read()};
  }

  static attention_result attend(const attention_case& given) {
    const auto offsets = place(given.offsets);
    return attend(given, strew::by_offsets(offsets.view()));
  }

  random_source random{"attention"};
};

STREW_FOR_EACH_POLICY(attention);

TEST_P(attention, takes_any_heads_and_width) {
  const std::int64_t shapes[][2] = {{1, 1}, {1, 64}, {2, 3},  {3, 20},  {4, 4}, {6, 7},
                                    {8, 8}, {11, 1}, {19, 9}, {1, 150}, {3, 32}};
  for (const auto& [heads, width] : shapes) {
    const attention_case given = draw_case(mixed_sizes, heads, width);
    EXPECT_TRUE(attends(given, attend(given)));
  }
}

TEST_P(attention, gives_zeros_without_items) {
  for (const longs& sizes : {longs{}, longs(70, 0)}) {
    const attention_case given = draw_case(sizes, 2, 8);
    EXPECT_TRUE(attends(given, attend(given)));
  }
}

TEST_P(attention, takes_every_kind_of_groups) {
  attention_case given = draw_case(longs(6, 9), 2, 8);
  const auto starts = place(longs(given.offsets.begin(), given.offsets.end() - 1));
  const auto lengths = place(longs(6, 9));
  EXPECT_TRUE(attends(given, attend(given, strew::by_size(9))));
  EXPECT_TRUE(attends(given, attend(given, strew::by_starts(starts.view()))));
  EXPECT_TRUE(attends(given, attend(given, strew::by_lengths(lengths.view()))));

  given = draw_case(mixed_sizes, 2, 8);
  const auto sorted = place(given.index);
  EXPECT_TRUE(attends(given, attend(given, strew::by_sorted_index(sorted.view()))));

  for (std::int64_t& id : given.index) id = random.chance(0.5) ? 4 : random.between(-1, given.groups() - 3);
  const auto index = place(given.index);
  const strew::options skipping = strew::options().skip_out_of_range();
  EXPECT_TRUE(attends(given, attend(given, strew::by_index(index.view()), skipping)));
  EXPECT_TRUE(attends(given, attend(given, strew::by_index(strew::padded(index.view(), -1)))));
  run([&](const auto& p) {
    const auto plan = strew::make_plan(p, strew::by_index(index.view(), given.groups()), skipping);
    EXPECT_TRUE(attends(given, attend(given, plan)));
  });
  const std::int64_t bad = std::find(given.index.begin(), given.index.end(), -1) - given.index.begin();
  EXPECT_TRUE(throws_index_error([&] { attend(given, strew::by_index(index.view())); }, bad, {"-1"}));
}

TEST_P(attention, lets_each_head_have_its_own_groups) {
  attention_case given = draw_case(mixed_sizes, 3, 8);
  given.index.resize(given.scores.size());
  for (std::int64_t& id : given.index) id = random.between(0, 4);
  const auto index = place(given.index);
  const auto groups = strew::by_index(index.view({given.items(), 3}));
  EXPECT_TRUE(attends(given, attend(given, groups, strew::options().dim(0))));
  EXPECT_TRUE(throws_shape_error([&] { attend(given, groups); }, {"axis 1", "dim(0)"}));
}

TEST_P(attention, needs_neither_heads_nor_stats_nor_adjacent_columns) {
  attention_case given = draw_case(mixed_sizes, 1, 12);
  given.offsets.front() = given.offsets[1] = 2;
  given.index[0] = given.index[1] = -1;
  floats transposed(given.values.size());
  for (std::size_t k = 0; k < transposed.size(); ++k)
    transposed[k % 12 * given.scores.size() + k / 12] = given.values[k];
  const auto scores = place(given.scores);
  const auto values = place(transposed);
  const auto offsets = place(given.offsets);
  const floats found = result(floats(to_size(given.groups() * 12), 9), [&](const auto& p, const auto& out) {
    strew::attention(p, scores.view(), strew::view(values.data(), {given.items(), 12}, {1, given.items()}),
                     strew::by_offsets(offsets.view()), out.view({given.groups(), 12}));
  });
  EXPECT_TRUE(attends(given, {found, {}}));
}

TEST_P(attention, leaves_out_masked_items_whatever_their_values) {
  for (const std::int64_t width : {2, 8}) {
    attention_case given = draw_case({5, 1, 3000, 0, 140, 9}, 4, width);
    for (std::size_t k = 0; k < given.scores.size(); ++k) {
      const bool is_all_masked = k % 4 == 1 || (k % 4 == 2 && k < 8000) || given.index[k / 4] == 1;
      if (!is_all_masked && random.chance(0.7)) continue;
      given.scores[k] = masked_score;
      std::fill_n(given.values.begin() + static_cast<std::int64_t>(k) * width, width, unread_value);
    }
    EXPECT_TRUE(attends(given, attend(given)));
  }
}

TEST_P(attention, confines_an_infinite_score_to_its_group_and_head) {
  for (const float bad : {-masked_score, unread_value}) {
    attention_case given = draw_case({3, 1, 100, 2}, 2, 8);
    const floats before = attend(given).out;
    given.scores[3 * 2] = given.scores[90 * 2 + 1] = bad;
    const floats after = attend(given).out;
    for (std::size_t k = 0; k < after.size(); ++k)
      EXPECT_TRUE(k / 8 == 2 || k / 8 == 5 ? std::isnan(after[k]) : after[k] == before[k]) << k;
  }
}

// The first head's scores rise, so that its sums are rescaled all along. The second's are large, and nearly equal.
TEST_P(attention, joins_the_pieces_of_a_hub_accurately) {
  attention_case given = draw_case({2, 120000 / where().slowdown() / where().slowdown(), 0, 5}, 2, 8);
  for (std::size_t k = 0; k < given.scores.size(); ++k)
    given.scores[k] = k % 2 == 0 ? static_cast<float>(k) * 1e-4F : 1e4F + given.scores[k] / 8;
  for (float& value : given.values) value += 2;
  EXPECT_TRUE(attends(given, attend(given)));
}

TEST_P(attention, gives_the_same_bits_under_every_policy) {
  longs sizes{9000 / where().slowdown()};
  for (int k = 0; k < 3000 / where().slowdown() / where().slowdown(); ++k) sizes.push_back(random.between(0, 12));
  const attention_case given = draw_case(sizes, 4, 12);
  const attention_result found = attend(given);
  const auto scores = place(given.scores);
  const auto values = place(given.values);
  const auto offsets = place(given.offsets);
  const auto out = place(floats(found.out.size()));
  with_policy(*backends().front(), [&](const auto& p) {
    strew::attention(p, scores.view({given.items(), 4}), values.view({given.items(), 4, 12}),
                     strew::by_offsets(offsets.view()), out.view({given.groups(), 4, 12}));
  });
  EXPECT_TRUE(attends(given, found));
  EXPECT_EQ(std::memcmp(found.out.data(), out.read().data(), found.out.size() * sizeof(float)), 0);
}

// Keys and values are halves that are looked up, with node 0 as padding on the side of the keys, and node 1 on that of
// the values. Dropout has a weight for each item, each head or each column. A query may be one value for all columns.
// The scores are exact.
TEST_P(attention, takes_the_expressions_of_a_transformer) {
  constexpr std::int64_t nodes = 9;
  const auto draw_halves = [&](std::int64_t count, float unit = 0.25F) {
    std::vector<strew::half> values;
    while (length(values) < count) values.emplace_back(static_cast<float>(random.between(-4, 4)) * unit);
    return values;
  };
  // Heads, width, the rank of dropout, and the width of the queries
  const std::int64_t shapes[][4] = {{1, 24, 1, 24}, {8, 8, 1, 8},   {5, 12, 2, 12}, {2, 3, 2, 3},
                                    {2, 5, 3, 5},   {4, 19, 1, 19}, {5, 12, 1, 1},  {1, 260, 1, 260}};
  for (const auto& sizes : shapes) {
    const std::int64_t heads = sizes[0];
    const std::int64_t width = sizes[1];
    const std::int64_t query_width = sizes[3];
    attention_case given = draw_case(mixed_sizes, heads, width);
    const std::size_t row = to_size(heads * width);
    // A long row has smaller terms, or some results would be too small for a normal half.
    const auto q = draw_halves(given.groups() * heads * query_width, width > 100 ? 0.03125F : 0.25F);
    const auto k = draw_halves(nodes * heads * width);
    auto v = draw_halves(nodes * heads * width);
    std::fill_n(v.begin(), 2 * row, strew::half(unread_value));
    shape kept_shape{given.items(), heads, width};
    kept_shape.resize(to_size(sizes[2]));
    const std::size_t repeats = kept_shape.size() == 1 ? row : kept_shape.size() == 2 ? to_size(width) : 1;
    floats kept(given.values.size() / repeats);
    for (float& weight : kept) weight = random.chance(0.2) ? 0 : 1.25F;
    longs source;
    for (const std::int64_t group : given.index) source.push_back(group == 7 ? 1 : random.between(0, nodes - 1));

    std::fill(given.scores.begin(), given.scores.end(), 0.0F);
    for (std::size_t e = 0; e < given.values.size(); ++e) {
      const std::size_t at_source = to_size(source[e / row]) * row + e % row;
      const std::size_t at_target = to_size(given.index[e / row]) * row + e % row;
      const float product = q[at_target / to_size(width / query_width)] * k[at_source];
      given.scores[e / to_size(width)] += source[e / row] < 2 ? masked_score : product;
      given.values[e] = v[at_source] * kept[e / repeats];
    }

    const auto placed_q = place(q);
    const auto placed_k = place(k);
    const auto placed_v = place(v);
    const auto placed_kept = place(kept);
    const auto ids = place(source);
    const auto offsets = place(given.offsets);
    const auto out = place(draw_halves(given.groups() * heads * width));
    const auto stats = place(floats(to_size(given.groups() * heads * 2), 9));
    const shape per_group{given.groups(), heads, width};
    const auto groups = strew::by_offsets(offsets.view());
    const auto keys = strew::gathered(placed_k.view({nodes, heads, width}), strew::padded(ids.view(), 0));
    const auto values = strew::gathered(placed_v.view({nodes, heads, width}), strew::padded(ids.view(), 1));
    const auto queries = strew::expanded(placed_q.view({given.groups(), heads, query_width}), groups);
    const auto scores = strew::row_sum(queries * keys);
    run([&](const auto& p) {
      strew::attention(p, scores, strew::weighted(values, placed_kept.view(kept_shape)), groups,
                       strew::outputs(out.view(per_group), stats.view({given.groups(), heads, 2})));
    });
    const std::vector<strew::half> halves = out.read();
    EXPECT_TRUE(attends(given, {floats(halves.begin(), halves.end()), stats.read()}, 1e-3));
  }
}

TEST_P(attention, names_mistakes_in_shapes) {
  const auto memory = place(floats(400));
  const auto offsets = place(longs{0, 2, 5});
  const auto refuses = [&](const shape& scores, const shape& values, const shape& out, const shape& stats,
                           const fragments& message, std::int64_t stats_start = 300) {
    const auto call = [&](const auto& p) {
      strew::attention(
          p, strew::view(memory.data(), scores), strew::view(memory.data() + 100, values),
          strew::by_offsets(offsets.view()),
          strew::outputs(strew::view(memory.data() + 200, out), strew::view(memory.data() + stats_start, stats)));
    };
    return throws_shape_error([&] { run(call); }, message);
  };
  EXPECT_TRUE(refuses({5}, {5, 3, 4}, {2, 3, 4}, {2, 3, 2}, {"scores have rank 1", "values rank 3"}));
  EXPECT_TRUE(refuses({5, 2}, {5, 3, 4}, {2, 3, 4}, {2, 3, 2}, {"[5, 2]", "[5, 3, 4]", "heads"}));
  EXPECT_TRUE(refuses({5, 3}, {6, 3, 4}, {2, 3, 4}, {2, 3, 2}, {"values has 6", "5 items"}));
  EXPECT_TRUE(refuses({5, 3}, {5, 3, 4}, {2, 12}, {2, 3, 2}, {"out has shape [2, 12]", "[5, 3, 4]"}));
  EXPECT_TRUE(refuses({5, 3}, {5, 3, 4}, {3, 3, 4}, {3, 3, 2}, {"offsets has 3"}));
  EXPECT_TRUE(refuses({5, 3}, {5, 3, 4}, {2, 3, 4}, {2, 3}, {"stats has shape [2, 3]", "[2, 3, 2]"}));
  EXPECT_TRUE(refuses({5, 3}, {5, 3, 0}, {2, 3, 0}, {2, 3, 2}, {"[5, 3, 0]", "stats"}));
  EXPECT_TRUE(refuses({5, 3}, {5, 3, 4}, {2, 3, 4}, {2, 3, 2}, {"stats", "scores"}, 0));
}

}  // namespace
}  // namespace strew_test
