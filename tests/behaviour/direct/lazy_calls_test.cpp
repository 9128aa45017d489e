// The ways to spell a call on lazy items. They are chosen to share two kernels.

#include <cstdint>

#include "support/direct_test.hpp"

namespace strew_test {
namespace {

class lazy_calls : public direct_test {
 protected:
  const strew::options adding = strew::options().include_self();
};

STREW_FOR_EACH_POLICY(lazy_calls);

TEST_P(lazy_calls, sparse_segment_infers_its_segments_through_group_count) {
  const auto data = place(floats{1, 2, 4});
  const auto ids = place(ints{2, 2, 0});
  const auto index = place(ints{0, 2, 2});
  run([&](const auto& p) { EXPECT_EQ(strew::group_count(p, index.view()), 3); });
  EXPECT_EQ(
      result({9, 9, 9},
             [&](auto p, auto out) { strew::sparse_segment(p, data.view(), ids.view(), index.view(), out.view()); }),
      (floats{4, 0, 5}));
  EXPECT_EQ(result({9, 9, 9, 9},
                   [&](auto p, auto out) {
                     strew::sparse_segment(p, data.view(), ids.view(), index.view(), out.view(), adding);
                   }),
            (floats{13, 9, 14, 9}));
}

TEST_P(lazy_calls, embedding_bags_fill_their_own_columns) {
  const auto table = place(floats{1, 2, 10, 20});
  const auto ids = place(ints{0, 1, 1});
  const auto weights = place(floats{1, 2, 3});
  const auto bag = place(ints{0, 0, 1});
  const auto fill = [&](auto p, auto out) {
    const auto columns = [&](int first) { return strew::view(out.data() + first, {2, 2}, {9, 1}); };
    const auto rows = table.view({2, 2});
    strew::embedding_bag(p, rows, ids.view(), strew::by_sorted_index(bag.view()), columns(0));
    strew::embedding_bag(p, rows, ids.view(), strew::by_sorted_index(bag.view()), columns(2), adding);
    strew::embedding_bag(p, rows, ids.view(), weights.view(), strew::by_index(bag.view()), columns(5));
    strew::embedding_bag(p, rows, ids.view(), weights.view(), strew::by_index(bag.view()), columns(7), adding);
  };
  EXPECT_EQ(result(floats(18, 100), fill),
            (floats{11, 22, 111, 122, 100, 21, 42, 121, 142, 10, 20, 110, 120, 100, 30, 60, 130, 160}));
}

TEST_P(lazy_calls, tell_the_padding_from_other_huge_unsigned_ids) {
  const buffer<float> items = place<float>({1, 2, 4});
  const auto sum = [&](std::uint64_t last_id) {
    const buffer<std::uint64_t> index = place<std::uint64_t>({0, UINT64_MAX, last_id});
    return result({0}, [&](const auto& p, const auto& out) {
      strew::scatter(p, items.view(), strew::padded(index.view(), UINT64_MAX), out.view());
    });
  };
  EXPECT_EQ(sum(0), floats{5});
  for (const std::uint64_t id : {UINT64_MAX - 1, UINT64_MAX / 2})
    EXPECT_TRUE(throws_index_error([&] { sum(id); }, 2, {std::to_string(id)}));
}

TEST_P(lazy_calls, weighted_scatter_takes_a_bare_or_a_padded_index) {
  const auto table = place(floats{1, 10});
  const auto ids = place(ints{0, 1, 1});
  const auto weights = place(floats{1, 2, 3, 4, 5, 6});
  const auto index = place(ints{1, 0, 1});
  const auto src = strew::gathered(table.view(), ids.view());
  EXPECT_EQ(
      result({7, 7},
             [&](auto p, auto out) { strew::weighted_scatter(p, src, weights.view({3}), index.view(), out.view()); }),
      (floats{20, 31}));
  EXPECT_EQ(result({7, 7, 7, 7},
                   [&](auto p, auto out) {
                     strew::weighted_scatter(p, src, weights.view({2, 3}), strew::padded(index.view(), 0),
                                             out.view({2, 2}), adding);
                   }),
            (floats{7, 38, 7, 71}));
}

TEST_P(lazy_calls, padding_adds_no_group) {
  const auto index = place(ints{1, 9, 4, 9});
  run([&](const auto& p) {
    EXPECT_EQ(strew::group_count(p, strew::padded(index.view(), 9)), 5);
    EXPECT_EQ(strew::group_count(p, strew::padded(index.view(), 4)), 10);
    EXPECT_EQ(strew::group_count(p, strew::padded(index.view({1}), 1)), 0);
    EXPECT_EQ(strew::make_plan(p, strew::by_index(strew::padded(index.view(), 9))).group_count(), 5);
  });
}

}  // namespace
}  // namespace strew_test
