// Plans with a group for each distinct key.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <type_traits>
#include <vector>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

class key_plans : public direct_test {
 protected:
  template <class Keys>
  static auto read(const Keys& keys) {
    std::vector<typename Keys::value_type> values(keys.size());
    where().download(values.data(), keys.data(), values.size() * sizeof(values[0]));
    return values;
  }

  // Sums each item's number by key, and compares with a map.
  template <class Key>
  static void expect_groups(const std::vector<Key>& keys, std::optional<Key> padding = std::nullopt) {
    floats items(keys.size());
    std::map<Key, float> totals;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      items[i] = static_cast<float>(i % 97 + 1);
      if (keys[i] != padding) totals[keys[i]] += items[i];
    }
    std::vector<Key> distinct;
    floats sums;
    for (const auto& [key, total] : totals) {
      distinct.push_back(key);
      sums.push_back(total);
    }
    const auto given = place(keys);
    const auto src = place(items);
    const auto sum_by_key = [&](const auto& p, const buffer<float>& out) {
      const auto used = strew::make_plan(
          p, padding ? strew::by_key(strew::padded(given.view(), *padding)) : strew::by_key(given.view()));
      static_assert(std::is_same_v<decltype(used.keys().data()), const Key*>);
      ASSERT_EQ(used.group_count(), length(distinct));
      strew::reduce(p, src.view(), used, out.view());
      strew::group_count(p, given.view({0}));  // Waits.
      EXPECT_EQ(read(used.keys()), distinct);
    };
    EXPECT_EQ(result(floats(sums.size(), -1), sum_by_key), sums);
  }

  template <class Key>
  static void expect_extremes() {
    constexpr Key low = std::numeric_limits<Key>::min();
    constexpr Key high = std::numeric_limits<Key>::max();
    const std::vector<Key> keys{high, 5, low, high / 2 + 1, high - 1, 0, high, high / 2, low + 1, 5, low};
    expect_groups(keys);
    for (const Key padding : {low, high, Key{high / 2}, Key{5}, Key{6}}) expect_groups<Key>(keys, padding);
  }
};

STREW_FOR_EACH_POLICY(key_plans);

TEST_P(key_plans, take_the_whole_range_of_each_type) {
  expect_extremes<std::int64_t>();
  expect_extremes<std::uint64_t>();
  expect_extremes<std::int8_t>();
  expect_extremes<std::uint32_t>();
}

TEST_P(key_plans, may_have_one_group_or_none) {
  expect_groups(longs{});
  expect_groups(longs{-7, -7, -7});
  expect_groups<std::int64_t>({3, 3}, 3);
  expect_groups<std::int64_t>({3, 4, 3}, 3);
}

TEST_P(key_plans, match_a_map_whichever_bits_vary) {
  random_source random("keys");
  // Small, one word and a bit, aligned, packed coordinates, more fields than a code has, and all.
  for (const std::uint64_t mask :
       {0x3fULL, 0x1ffffffffULL, 0xfff000ULL, 0x1c0000e00007ULL, 0x8101010101010101ULL, ~0ULL}) {
    for (const std::int64_t shift : {0, -20}) {
      longs pool(to_size(random.between(1, 3000)));
      for (std::int64_t& key : pool) {
        const auto half = [&] { return static_cast<std::uint64_t>(random.between(0, 0xffffffff)); };
        key = static_cast<std::int64_t>(((half() << 32 | half()) & mask) + static_cast<std::uint64_t>(shift));
      }
      longs keys(to_size(mask == 0xfff000 || mask == ~0ULL ? 50'000 / where().slowdown() / where().slowdown() : 700));
      for (std::int64_t& key : keys) key = pool[to_size(random.between(0, length(pool) - 1))];
      SCOPED_TRACE(testing::Message() << "mask " << std::hex << mask);
      expect_groups(keys, shift == 0 ? std::nullopt : std::optional(keys[0]));
    }
  }
}

TEST_P(key_plans, take_padding_by_its_value_and_not_by_its_bits) {
  const auto signed_keys = place(longs{-1, INT64_MAX});
  const auto unsigned_keys = place(std::vector<std::uint64_t>{UINT64_MAX, 1});
  run([&](const auto& p) {
    EXPECT_EQ(strew::make_plan(p, strew::by_key(strew::padded(signed_keys.view(), UINT64_MAX))).group_count(), 2);
    EXPECT_EQ(strew::make_plan(p, strew::by_key(strew::padded(unsigned_keys.view(), -1))).group_count(), 2);
  });
}

TEST_P(key_plans, have_keys_that_serve_as_ids_and_outlive_them) {
  const auto ids = place(longs{4, 9, 1, 9, 4, 9});  // Every other one is a key.
  const auto items = place(floats{1, 2, 4});
  const auto sums = place(floats(2));
  EXPECT_EQ(result({7, 7, 7, 7, 7},
                   [&](const auto& p, const auto& out) {
                     const auto keys = [&] {
                       const auto used = strew::make_plan(p, strew::by_key(strew::view(ids.data(), {3}, {2})));
                       strew::reduce(p, items.view(), strew::make_plan(p, used), sums.view());
                       return used.keys();
                     }();
                     EXPECT_EQ(keys.extent(0), 2);
                     strew::index_add(p, sums.view(), keys, out.view());
                   }),
            (floats{7, 9, 7, 7, 12}));
}

TEST_P(key_plans, need_one_line_of_keys) {
  const auto keys = place(longs{5, 3, 5, 8});
  run([&](const auto& p) {
    EXPECT_EQ(strew::make_plan(p, strew::by_key(keys.view({1, 4}))).group_count(), 3);
    EXPECT_TRUE(throws_shape_error([&] { strew::make_plan(p, strew::by_key(keys.view({2, 2}))); }, {"keys", "[2, 2]"}));
  });
}

}  // namespace
}  // namespace strew_test
