// A table's gradient as distinct ids and their rows.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

class compact_gradients : public direct_test {
 protected:
  struct outcome {
    longs ids;
    floats rows;  // Only those that count
  };

  // The table is one number that broadcasts, since a sum does not read it.
  template <class Ids>
  static outcome gradient(std::int64_t table_rows, std::int64_t width, const Ids& ids, const longs& offsets,
                          const floats& upstream, std::int64_t room, const strew::options& opts = {}) {
    const auto table = place(floats(1));
    const auto bounds = place(offsets);
    const auto grad_out = place(upstream);
    const auto distinct = place(longs(to_size(room), 77));
    const auto rows = place(floats(to_size(room * width), 77));
    const auto count = place(ints{77});
    run([&](const auto& p) {
      strew::embedding_bag_backward(p, strew::view(table.data(), {table_rows, width}, {0, 0}), ids,
                                    strew::by_offsets(bounds.view()), strew::none,
                                    grad_out.view({length(offsets) - 1, width}),
                                    strew::compact(distinct.view(), rows.view({room, width}), count.view()), opts);
    });
    outcome found{distinct.read(), rows.read()};
    found.rows.resize(to_size(count.read()[0] * width));
    return found;
  }
};

STREW_FOR_EACH_POLICY(compact_gradients);

TEST_P(compact_gradients, scale_by_frequency_and_mark_the_spare_ids) {
  const auto ids = place(longs{0, 0, 0, 2});
  const outcome found = gradient(3, 1, ids.view({2, 2}), {0, 2, 4}, {1, 4}, 5, strew::options().scale_by_frequency());
  EXPECT_EQ(found.ids, (longs{0, 2, -1, -1, -1}));
  EXPECT_EQ(found.rows, (floats{2, 4}));
}

TEST_P(compact_gradients, have_no_row_for_padding_or_a_dropped_lookup) {
  const auto ids = place(longs{4, 7, 3, -2, 7, 9, 1, 5});
  const outcome found =
      gradient(9, 1, strew::padded(ids.view(), 3), {1, 3, 7}, {0, 8}, 8, strew::options().skip_out_of_range());
  EXPECT_EQ(found.ids, (longs{1, 7, -1, -1, -1, -1, -1, -1}));
  EXPECT_EQ(found.rows, (floats{8, 8}));
  EXPECT_EQ(gradient(9, 1, ids.view({0}), {0, 0}, {1}, 0).rows, floats{});
  EXPECT_EQ(gradient(9, 1, ids.view({2}), {1, 1}, {1}, 2).ids, (longs{-1, -1}));
}

TEST_P(compact_gradients, match_a_map_however_large_the_table) {
  random_source random("compact");
  for (const std::int64_t table_rows : longs{40, 1'000'000'000'000}) {
    for (const std::int64_t width : {1, 12}) {
      const std::int64_t n = (width == 1 ? 40'000 : 4000) / where().slowdown() / where().slowdown();
      longs offsets{3};
      while (offsets.back() < n - 20) offsets.push_back(offsets.back() + random.between(0, 9));
      floats upstream(to_size((length(offsets) - 1) * width));
      for (float& value : upstream) value = static_cast<float>(random.between(1, 9));
      longs ids(to_size(n));
      for (std::int64_t& id : ids) id = random.chance(0.5) ? table_rows - 1 : random.between(0, table_rows - 1);

      std::map<std::int64_t, floats> sums;
      for (std::size_t bag = 0; bag + 1 < offsets.size(); ++bag) {
        for (std::int64_t i = offsets[bag]; i < offsets[bag + 1]; ++i) {
          floats& row = sums.try_emplace(ids[to_size(i)], to_size(width)).first->second;
          for (std::size_t c = 0; c < row.size(); ++c) row[c] += upstream[bag * row.size() + c];
        }
      }
      outcome expected;
      for (const auto& [id, row] : sums) {
        expected.ids.push_back(id);
        expected.rows.insert(expected.rows.end(), row.begin(), row.end());
      }
      const std::int64_t room = std::min(n, table_rows);
      expected.ids.resize(to_size(room), -1);
      const outcome found = gradient(table_rows, width, place(ids).view(), offsets, upstream, room);
      EXPECT_EQ(found.ids, expected.ids);
      EXPECT_EQ(found.rows, expected.rows);
    }
  }
}

TEST_P(compact_gradients, report_a_bad_id_also_outside_the_bags) {
  const auto ids = place(longs{0, 1, 9});
  EXPECT_TRUE(throws_index_error([&] { gradient(9, 1, ids.view(), {0, 2}, {1}, 3); }, 2, {"ids[2]", "9"}));
}

TEST_P(compact_gradients, need_room_and_memory_of_their_own) {
  const auto ids = place(longs{0, 1, 1});
  const auto offsets = place(longs{0, 3});
  const auto values = place(floats(400));
  const auto distinct = place(longs(3));
  const auto narrow = place(std::vector<std::int8_t>(3));
  const auto count = place(ints(2));
  const auto rows = [&](std::int64_t size) { return strew::view(values.data() + 300, {size}); };
  const auto refuses = [&](const auto& outputs, const fragments& words) {
    const auto call = [&](const auto& p) {
      strew::embedding_bag_backward(p, values.view({200}), ids.view(), strew::by_offsets(offsets.view()), strew::none,
                                    values.view({1}), outputs);
    };
    return throws_shape_error([&] { run(call); }, words);
  };
  EXPECT_TRUE(refuses(strew::compact(distinct.view(), rows(2), count.view({1})), {"rows", "at least 3"}));
  EXPECT_TRUE(refuses(strew::compact(distinct.view({2}), rows(3), count.view({1})), {"distinct_ids", "at least 3"}));
  EXPECT_TRUE(refuses(strew::compact(distinct.view(), rows(3), count.view()), {"count", "one integer"}));
  EXPECT_TRUE(refuses(strew::compact(narrow.view(), rows(3), count.view({1})), {"distinct_ids", "127", "199"}));
  EXPECT_TRUE(refuses(strew::compact(ids.view(), rows(3), count.view({1})), {"overlaps ids"}));
}

}  // namespace
}  // namespace strew_test
