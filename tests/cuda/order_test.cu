// What only CUDA's ordering has: captures, and a query of its scratch.

#include "cuda/device_test.cuh"

namespace strew_test {
namespace {

using ordering_on_cuda = device_test;

TEST_F(ordering_on_cuda, replays_in_the_scratch_that_it_asks_for) {
  const auto items = place(floats{4, 1, 8, 2});
  const auto ids = place(longs{0, 1, 0, 0});
  const auto medians = place(floats(2));
  const auto positions = place(longs(4));
  const auto calls = [&](const auto& policy) {
    strew::median(policy, items.view(), strew::by_index(ids.view()), medians.view());
    strew::argsort(policy, items.view(), strew::by_index(ids.view()), positions.view());
  };
  const auto policy = strew::cuda::par_nosync.on(stream());
  const std::size_t bytes = strew::cuda::scratch_bytes(calls);
  const auto scratch = place(std::vector<char>(bytes));
  const graph both = capture([&] { calls(policy.with(scratch.data(), bytes)); });
  replay(both);
  EXPECT_EQ(medians.read(), (floats{4, 1}));
  EXPECT_EQ(positions.read(), (longs{3, 0, 2, 1}));

  assign(ids, longs{1, 1, 1, 1});
  replay(both);
  EXPECT_EQ(medians.read(), (floats{0, 3}));
  EXPECT_EQ(positions.read(), (longs{1, 3, 0, 2}));
}

TEST_F(ordering_on_cuda, copies_only_some_of_wide_rows) {
  constexpr int n = 100'000;
  constexpr int width = 256;
  const auto one = place(floats(1));
  const auto medians = place(floats(width));
  const std::size_t bytes = strew::cuda::scratch_bytes([&](const auto& policy) {
    strew::median(policy, strew::view(one.data(), {n, width}, {0, 0}), strew::by_size(n), medians.view({1, width}));
  });
  EXPECT_LT(bytes, sizeof(float) * n * width / 2);
}

}  // namespace
}  // namespace strew_test
