// The ways to spell a call: familiar names, iterators, plans, and arguments left out.

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "support/direct_test.hpp"

namespace strew_test {
namespace {

class calls : public direct_test {
 protected:
  void SetUp() override {
    direct_test::SetUp();
    if (IsSkipped()) return;
    src.emplace(where(), floats{1, 2, 4, 8});
    index.emplace(where(), ints{2, 0, 2, 0});
    sorted.emplace(where(), ints{0, 2, 2, 2});
    offsets.emplace(where(), ints{0, 1, 1, 4});
  }

  const floats old{100, 200, 300};
  const strew::options adding = strew::options().include_self();
  std::optional<buffer<float>> src;
  std::optional<buffer<int>> index;
  std::optional<buffer<int>> sorted;
  std::optional<buffer<int>> offsets;
};

STREW_FOR_EACH_POLICY(calls);

TEST_P(calls, reduce_sums_by_default_and_takes_options_without_a_reducer) {
  const auto groups = strew::by_index(index->view());
  EXPECT_EQ(result(old, [&](auto p, auto out) { strew::reduce(p, src->view(), groups, out.view()); }),
            (floats{10, 0, 5}));
  EXPECT_EQ(result(old, [&](auto p, auto out) { strew::reduce(p, src->view(), groups, out.view(), adding); }),
            (floats{110, 200, 305}));
}

TEST_P(calls, scatter) {
  EXPECT_EQ(result(old, [&](auto p, auto out) { strew::scatter(p, src->view(), index->view(), out.view()); }),
            (floats{10, 0, 5}));
  EXPECT_EQ(result(old, [&](auto p, auto out) { strew::scatter(p, src->view(), index->view(), out.view(), adding); }),
            (floats{110, 200, 305}));
  EXPECT_EQ(result(old,
                   [&](auto p, auto out) {
                     strew::scatter(p, src->view(), index->view(), out.view(), strew::last{},
                                    strew::options().keep_empty());
                   }),
            (floats{8, 200, 4}));
}

TEST_P(calls, segment_coo) {
  EXPECT_EQ(result(old, [&](auto p, auto out) { strew::segment_coo(p, src->view(), sorted->view(), out.view()); }),
            (floats{1, 0, 14}));
  EXPECT_EQ(result(old,
                   [&](auto p, auto out) {
                     strew::segment_coo(p, src->view(), sorted->view(), out.view(), strew::last{}, adding);
                   }),
            (floats{1, 200, 8}));
  const auto unsorted = [&](auto p, auto out) { strew::segment_coo(p, src->view(), index->view(), out.view()); };
  EXPECT_TRUE(throws_index_error([&] { result(old, unsorted); }, 1, {}));
}

TEST_P(calls, segment_csr) {
  EXPECT_EQ(result(old, [&](auto p, auto out) { strew::segment_csr(p, src->view(), offsets->view(), out.view()); }),
            (floats{1, 0, 14}));
  EXPECT_EQ(result(old,
                   [&](auto p, auto out) {
                     strew::segment_csr(p, src->view(), offsets->view(), out.view(), strew::last{}, adding);
                   }),
            (floats{1, 200, 8}));
}

TEST_P(calls, gather_coo_and_gather_csr) {
  const auto rows = place(floats{5, 6, 7});
  const floats four(4, -1);
  EXPECT_EQ(result(four, [&](auto p, auto out) { strew::gather_coo(p, rows.view(), sorted->view(), out.view()); }),
            (floats{5, 7, 7, 7}));
  EXPECT_EQ(
      result(four,
             [&](auto p, auto out) {
               strew::gather_csr(p, rows.view({1, 3}), offsets->view(), out.view({1, 4}), strew::options().dim(1));
             }),
      (floats{5, 7, 7, 7}));
}

TEST_P(calls, scatter_over_iterators) {
  EXPECT_EQ(result(old,
                   [&](auto p, auto out) {
                     strew::scatter(p, src->begin(), src->end(), index->begin(), out.begin(), out.end());
                   }),
            (floats{10, 0, 5}));
  EXPECT_EQ(result(old,
                   [&](auto p, auto out) {
                     strew::scatter(p, src->begin(), src->end(), index->begin(), out.begin(), out.end(), strew::last{},
                                    adding);
                   }),
            (floats{8, 200, 4}));
  const auto too_few_groups = [&](auto p, auto out) {
    strew::scatter(p, src->begin(), src->end(), index->begin(), out.begin(), out.begin() + 2);
  };
  EXPECT_TRUE(throws_index_error([&] { result(old, too_few_groups); }, 0, {}));
}

TEST_P(calls, segment_coo_over_iterators) {
  EXPECT_EQ(result(old,
                   [&](auto p, auto out) {
                     strew::segment_coo(p, src->begin(), src->end(), sorted->begin(), out.begin(), out.end(), adding);
                   }),
            (floats{101, 200, 314}));
}

TEST_P(calls, segment_csr_over_iterators) {
  EXPECT_EQ(result(old,
                   [&](auto p, auto out) {
                     strew::segment_csr(p, src->begin(), src->end(), offsets->begin(), offsets->end(), out.begin());
                   }),
            (floats{1, 0, 14}));
  const auto no_offsets = [&](auto p, auto out) {
    strew::segment_csr(p, src->begin(), src->end(), offsets->begin(), offsets->begin(), out.begin());
  };
  EXPECT_TRUE(throws_shape_error([&] { result(old, no_offsets); }, {"offsets"}));
}

TEST_P(calls, a_plan_knows_its_groups_and_outlives_its_ids) {
  const floats sums = result(old, [&](auto p, auto out) {
    auto made = strew::make_plan(p, strew::by_index(index->view(), 3));
    index.reset();
    const auto plan = std::move(made);
    EXPECT_EQ(made.group_count(), 3);  // NOLINT(bugprone-use-after-move): a plan is never empty
    EXPECT_EQ(plan.group_count(), 3);
    strew::reduce(p, src->view(), plan, out.view());
    strew::reduce(p, src->view(), plan, out.view(), adding);
  });
  EXPECT_EQ(sums, (floats{20, 0, 10}));
}

TEST_P(calls, a_plan_serves_any_width) {
  const auto wide = place(floats{1, 10, 2, 20, 4, 40, 8, 80});
  const auto wide_out = place(floats(6, -1));
  const floats sums = result(old, [&](auto p, auto out) {
    const auto plan = strew::make_plan(p, strew::by_offsets(offsets->view()));
    EXPECT_EQ(plan.group_count(), 3);
    strew::reduce(p, src->view(), plan, out.view());
    strew::reduce(p, wide.view({4, 2}), plan, wide_out.view({3, 2}));
  });
  EXPECT_EQ(sums, (floats{1, 0, 14}));
  EXPECT_EQ(wide_out.read(), (floats{1, 10, 0, 0, 14, 140}));
}

TEST_P(calls, a_count_needs_only_one_column) {
  const auto wide = place(floats(4 * 5, 1));
  const auto groups = strew::by_index(index->view());
  EXPECT_EQ(result(old,
                   [&](auto p, auto out) {
                     strew::reduce(p, wide.view({4, 5}), groups, out.view({3, 1}), strew::count{});
                   }),
            (floats{2, 0, 2}));
  EXPECT_EQ(result(old,
                   [&](auto p, auto out) {
                     strew::reduce(p, wide.view({4, 5}), groups, out.view(), strew::count{});
                   }),
            (floats{2, 0, 2}));
}

// These values are beyond what the other tests' doubles can hold.
TEST_P(calls, means_of_64_bit_integers_are_exact) {
  constexpr std::int64_t top = std::numeric_limits<std::int64_t>::max();
  constexpr std::int64_t bottom = std::numeric_limits<std::int64_t>::min();
  const auto items = place(longs{top, top, top - 1, bottom, bottom, bottom + 2, top, bottom, 0});
  const auto out = place(longs(3, 7));
  run([&](auto p) { strew::reduce(p, items.view(), strew::by_size(3), out.view(), strew::mean{}); });
  EXPECT_EQ(out.read(), (longs{top - 1, bottom, -1}));
}

}  // namespace
}  // namespace strew_test
