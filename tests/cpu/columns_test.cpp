// Costly reducers on one unsorted column, which take exponentials a tile at a time, fold a hub in lanes, and have
// their own forms of variance.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "cpu/policies.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

template <class T>
struct column {
  static constexpr std::int64_t groups = 5;
  static constexpr std::int64_t hub = 3;

  std::vector<T> items;
  std::vector<std::int64_t> ids;  // Some are out of range.

  column(random_source& random, std::int64_t n, double hub_share) {
    for (std::int64_t i = 0; i < n; ++i) {
      items.push_back(static_cast<T>(1000 + static_cast<double>(random.between(-32, 32)) / 16));
      ids.push_back(random.chance(hub_share) ? hub : random.between(-1, groups));
    }
  }

  std::vector<long double> items_of(std::int64_t group) const {
    std::vector<long double> own;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] == group) own.push_back(items[i]);
    }
    return own;
  }

  template <class Ids>
  std::vector<T> logsumexp(const cpu_backend& where, const Ids& index) const {
    std::vector<T> out(groups);
    with_policy(where, [&](const auto& p) {
      strew::scatter(p, items, index, out, strew::logsumexp{}, strew::options{}.skip_out_of_range());
    });
    return out;
  }
};

// Around a vector, a tile of exponentials, the fewest items that have a hub, and a block; and several chunks.
template <class T, class Check>
void for_columns(const Check& check) {
  random_source random("columns");
  for (const std::int64_t n : {1, 7, 9, 127, 128, 129, 255, 256, 257, 511, 512, 513, 767, 768, 1300, 60'001}) {
    for (const double hub_share : {0.0, 0.6, 0.95, 1.0}) {
      SCOPED_TRACE(testing::Message() << n << " items, of which the hub has " << hub_share);
      check(column<T>(random, n, hub_share));
    }
  }
}

template <class T>
class host_columns : public testing::Test {};

using column_types = testing::Types<float, double>;
TYPED_TEST_SUITE(host_columns, column_types, );

TYPED_TEST(host_columns, logsumexp_counts_each_item_once) {
  for_columns<TypeParam>([](column<TypeParam> data) {
    for (TypeParam& item : data.items) item = (item - 1000) / 4;  // Alike, so that each one shows
    const std::vector<TypeParam> out = data.logsumexp(cpu_backend::seq(), data.ids);
    for (std::int64_t group = 0; group < data.groups; ++group) {
      long double total = 0;
      for (const long double item : data.items_of(group)) total += std::exp(item);
      const double tolerance = 64 * std::numeric_limits<TypeParam>::epsilon();
      if (total == 0) {
        EXPECT_EQ(out[to_size(group)], -std::numeric_limits<TypeParam>::infinity());
      } else {
        EXPECT_NEAR(out[to_size(group)], static_cast<double>(std::log(total)), tolerance) << "in group " << group;
      }
    }
  });
}

// Ids of 64 bits are read in place and all at once, and others are copied a block at a time.
TYPED_TEST(host_columns, bits_depend_on_neither_the_ids_type_nor_the_threads) {
  for_columns<TypeParam>([](column<TypeParam> data) {
    for (TypeParam& item : data.items) item -= 1011;  // Results near 0 show the last bits of the totals.
    const std::vector<TypeParam> expected = data.logsumexp(cpu_backend::seq(), data.ids);
    std::vector<std::int16_t> narrow;
    std::vector<std::int64_t> spaced;
    for (const std::int64_t id : data.ids) {
      narrow.push_back(static_cast<std::int16_t>(id));
      spaced.insert(spaced.end(), {id, 0});
    }
    const cpu_backend threads = cpu_backend::custom(9, run_shuffled);
    EXPECT_EQ(data.logsumexp(threads, data.ids), expected);
    EXPECT_EQ(data.logsumexp(threads, narrow), expected);
    EXPECT_EQ(data.logsumexp(threads, strew::view(spaced.data(), {length(narrow)}, {2})), expected);
  });
}

TYPED_TEST(host_columns, an_infinity_or_a_nan_shows_in_its_group_from_any_place) {
  using limits = std::numeric_limits<TypeParam>;
  constexpr TypeParam inf = limits::infinity();
  random_source random("places");
  for (const double hub_share : {0.0, 0.9}) {
    column<TypeParam> data(random, 530, hub_share);
    data.items.assign(data.items.size(), -inf);
    for (std::size_t i = 0; i < data.items.size(); ++i) {
      for (const TypeParam odd : {inf, limits::quiet_NaN(), limits::max(), limits::lowest()}) {
        data.items[i] = odd;
        const std::vector<TypeParam> out = data.logsumexp(cpu_backend::seq(), data.ids);
        for (std::int64_t group = 0; group < data.groups; ++group) {
          const TypeParam expected = group == data.ids[i] ? odd : -inf;
          const TypeParam actual = out[to_size(group)];
          ASSERT_TRUE(std::isnan(expected) ? std::isnan(actual) : actual == expected)
              << actual << " in group " << group << ", with " << odd << " at " << i;
        }
      }
      data.items[i] = -inf;
    }
  }
}

// Items with an offset, among which others of any size or 0 come first, in the middle or now and then.
template <class T>
void mix_scales(random_source& random, std::vector<T>& items) {
  constexpr std::int64_t most = std::numeric_limits<T>::max_exponent - 20;
  const auto any_scale = [&] {
    const std::int64_t exponent =
        random.one_of<std::int64_t>({0, 0, 30, -most, most, most * 2 / 5 - 12, -most * 2 / 5});
    return random.chance(0.15) ? 0 : std::ldexp(T{1}, static_cast<int>(exponent));
  };
  const T usual = any_scale();
  const T other = random.chance(0.5) ? any_scale() : -any_scale();
  const std::int64_t first = random.chance(0.5) ? 0 : random.between(0, length(items));
  const std::int64_t last = first + random.one_of<std::int64_t>({0, 1, 20, 300});
  const double share = random.chance(0.2) ? 0.01 : 0;
  for (std::int64_t i = 0; i < length(items); ++i)
    items[to_size(i)] *= (first <= i && i < last) || random.chance(share) ? other : usual;
}

TYPED_TEST(host_columns, stddev_is_accurate_for_any_mix_of_scales) {
  if (std::numeric_limits<long double>::max_exponent < 4096) GTEST_SKIP() << "the reference needs a wider type";
  random_source random("scales");
  for_columns<TypeParam>([&](const column<TypeParam>& plain) {
    for (int round = 0; round < (plain.items.size() > 2000 ? 2 : 12); ++round) {
      column<TypeParam> data = plain;
      mix_scales(random, data.items);
      const auto stddev = [&](const cpu_backend& where) {
        std::vector<TypeParam> out(data.groups);
        with_policy(where, [&](const auto& p) {
          strew::scatter(p, data.items, data.ids, out, strew::stddev{0}, strew::options{}.skip_out_of_range());
        });
        return out;
      };
      const std::vector<TypeParam> out = stddev(cpu_backend::seq());
      ASSERT_EQ(stddev(cpu_backend::custom(9, run_shuffled)), out);
      for (std::int64_t group = 0; group < data.groups; ++group) {
        const std::vector<long double> own = data.items_of(group);
        const auto count = static_cast<long double>(std::max<std::size_t>(own.size(), 1));
        long double sum = 0;
        long double squares = 0;
        for (const long double item : own) sum += item;
        for (const long double item : own) squares += (item - sum / count) * (item - sum / count);
        const long double expected = std::sqrt(squares / count);
        const long double tolerance = sizeof(TypeParam) == sizeof(float) ? 1e-6L : 1e-11L;
        ASSERT_LE(std::abs(out[to_size(group)] - expected), tolerance * expected) << "in group " << group;
      }
    }
  });
}

TEST(host_hub, keeps_its_count_and_the_first_of_its_largest_items_in_lanes) {
  for_columns<float>([](const column<float>& data) {
    std::vector<float> variances(data.groups);
    std::vector<float> largest(data.groups);
    std::vector<std::int64_t> positions(data.groups);
    strew::scatter(strew::seq, data.items, data.ids, strew::outputs(variances, largest, positions),
                   strew::fuse(strew::variance{}, strew::argmax{}), strew::options{}.skip_out_of_range());
    for (std::int64_t group = 0; group < data.groups; ++group) {
      const std::vector<long double> own = data.items_of(group);
      const auto count = static_cast<long double>(own.size());
      long double sum = 0;
      long double squares = 0;
      for (const long double item : own) sum += item;
      for (const long double item : own) squares += (item - sum / count) * (item - sum / count);
      EXPECT_NEAR(variances[to_size(group)], count > 1 ? static_cast<double>(squares / (count - 1)) : 0, 1e-4);

      std::size_t best = data.ids.size();
      for (std::size_t i = 0; i < data.ids.size(); ++i) {
        if (data.ids[i] == group && (best == data.ids.size() || data.items[i] > data.items[best])) best = i;
      }
      EXPECT_EQ(to_size(positions[to_size(group)]), best);
    }
  });
}

}  // namespace
}  // namespace strew_test
