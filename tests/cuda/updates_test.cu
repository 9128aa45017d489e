// What only CUDA has of updates and keys: graphs, and scratch that is asked for beforehand.

#include "cuda/device_test.cuh"

namespace strew_test {
namespace {

using device_updates = device_test;

TEST_F(device_updates, replay_in_a_graph_on_other_ids) {
  for (const std::size_t m : {4U, 100'000U}) {
    const auto padded_to_m = [&](floats first) {
      first.resize(m);
      return first;
    };
    ints cycle(5000);
    for (std::size_t i = 0; i < cycle.size(); ++i) cycle[i] = static_cast<int>(i % 4);
    const auto ones = place(floats(5000, 1));
    const auto ids = place(cycle);
    const auto sums = place(floats(m));
    const auto marks = place(floats(m));
    const auto policy = strew::cuda::par_nosync.on(stream());
    const graph update = capture([&] {
      strew::index_add(policy, ones.view(), ids.view(), sums.view());
      strew::index_put(policy, ones.view(), ids.view(), marks.view());
    });
    replay(update);
    EXPECT_EQ(sums.read(), padded_to_m({1250, 1250, 1250, 1250}));

    assign(ids, ints(5000, 2));
    assign(sums, floats(m));
    assign(marks, floats(m));
    replay(update);
    EXPECT_EQ(sums.read(), padded_to_m({0, 0, 5000, 0}));
    EXPECT_EQ(marks.read(), padded_to_m({0, 0, 1, 0}));
  }
}

TEST_F(device_updates, fit_the_scratch_that_was_measured_for_keys) {
  const auto keys = place(longs{INT64_MAX, -5, INT64_MIN, -5});
  const auto items = place(floats{1, 2, 4, 8});
  const auto out = place(floats(4));
  const auto pool = [&](const auto& policy) {
    const auto used = strew::make_plan(policy, strew::by_key(keys.view()));
    EXPECT_EQ(used.keys().extent(0), used.group_count());
    strew::reduce(policy, items.view(), used, out.view({used.group_count()}));
  };
  const std::size_t bytes = strew::cuda::scratch_bytes(pool);
  const auto scratch = place(std::vector<char>(bytes));
  pool(strew::cuda::par.with(scratch.data(), bytes));
  EXPECT_EQ(out.read(), (floats{4, 10, 1, 0}));
}

TEST_F(device_updates, share_their_distinct_ids_with_a_softmax_that_never_waits) {
  constexpr std::int64_t far = 1'000'000'000'000;
  const auto items = place(floats{3, 1, 3, 2});
  const auto ids = place(longs{far, 5, far, far + (std::int64_t{1} << 32)});
  const auto out = place(floats(4));
  const auto normalise = [&](const auto& policy) {
    strew::scatter_softmax(policy, items.view(), ids.view(), out.view());
  };
  const std::size_t bytes = strew::cuda::scratch_bytes(normalise);
  ASSERT_LT(bytes, 1U << 16);
  const auto scratch = place(std::vector<char>(bytes));
  replay(capture([&] { normalise(strew::cuda::par_nosync.on(stream()).with(scratch.data(), bytes)); }));
  EXPECT_EQ(out.read(), (floats{0.5, 1, 0.5, 1}));
}

TEST_F(device_updates, refuse_to_capture_a_plan_of_keys) {
  const auto keys = place(longs{5});
  const auto make = [&] { strew::make_plan(strew::cuda::par_nosync.on(stream()), strew::by_key(keys.view())); };
  capture([&] { EXPECT_TRUE(throws_cuda_error(make, cudaErrorStreamCaptureUnsupported, "captured")); });
}

}  // namespace
}  // namespace strew_test
