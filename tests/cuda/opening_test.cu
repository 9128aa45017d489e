// Bad input that the blocks of an opening kernel find, each on its own: the first of all is the one reported.

#include <numeric>

#include "cuda/device_test.cuh"

namespace strew_test {
namespace {

class opening_kernel : public device_test {
 protected:
  static ints counting(int count) {
    ints values(to_size(count));
    std::iota(values.begin(), values.end(), 0);
    return values;
  }

  // Calls `call` with both policies, and expects the same error.
  template <class Call>
  static void expect_error(std::int64_t position, const char* fragment, const Call& call) {
    EXPECT_TRUE(throws_index_error([&] { call(strew::cuda::par); }, position, {fragment}));
    call(strew::cuda::par_nosync);
    EXPECT_TRUE(throws_index_error([] { strew::cuda::synchronize(); }, position, {fragment}));
  }
};

// With many groups, there are more verdicts than the next kernel reads.
TEST_F(opening_kernel, the_first_fault_of_all_blocks_stops_every_block) {
  constexpr int n = 20'000;
  for (const int spacing : {1, 220}) {
    ints ids = counting(n);
    for (int& id : ids) id *= spacing;
    for (const int bad : {7'001, 7'500, 13'000, n - 1}) ids[to_size(bad)] = ids[to_size(bad - 2)];
    const auto index = place(ids);
    const auto items = place(floats(n, 1));
    const floats before(to_size(n * spacing), 7);
    const auto out = place(before);
    expect_error(7'001, "must be sorted", [&](const auto& policy) {
      strew::reduce(policy, items.view(), strew::by_sorted_index(index.view()), out.view());
    });
    EXPECT_TRUE(out.read() == before);
  }
}

TEST_F(opening_kernel, a_tables_bad_id_comes_before_an_earlier_bad_offset) {
  constexpr int n = 9'000;
  ints rows(n, 0);
  rows[8'000] = rows[4'500] = 3;
  ints offsets = counting(n + 1);
  const auto table = place(floats{1, 2, 4});
  const auto ids = place(rows);
  const auto bounds = place(offsets);
  const auto out = place(floats(n, 7));
  const auto bag = [&](const auto& policy) {
    strew::embedding_bag(policy, table.view({3, 1}), ids.view(), strew::by_offsets(bounds.view()), out.view({n, 1}));
  };

  // A bad id alone stops the call only under par. Else its item is skipped.
  expect_error(4'500, "[4500] = 3", bag);
  floats expected(n, 1);
  expected[8'000] = expected[4'500] = 0;
  EXPECT_TRUE(out.read() == expected);

  offsets[5] = 2;
  assign(bounds, offsets);
  assign(out, floats(n, 7));
  expect_error(4'500, "[4500] = 3", bag);
  EXPECT_TRUE(out.read() == floats(n, 7));
}

}  // namespace
}  // namespace strew_test
