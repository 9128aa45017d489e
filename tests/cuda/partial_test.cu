// Partial results in graphs, without waiting, and with the user's scratch.

#include "cuda/device_test.cuh"

namespace strew_test {
namespace {

using partial_results_on_a_device = device_test;

TEST_F(partial_results_on_a_device, grow_with_each_replay_of_a_graph) {
  const auto items = place(floats{-3, -5});
  const auto ids = place(ints{0, 0});
  const auto out = place(floats(3));
  strew::cuda::status status;
  const auto policy = strew::cuda::par_nosync.on(stream()).report_to(status);
  auto total = strew::make_partial<float>(policy, {3}, strew::max{});
  auto batch = strew::make_partial<float>(policy, {3}, strew::max{});
  const graph step = capture([&] {
    EXPECT_TRUE(throws_cuda_error([&] { strew::make_partial<float>(policy, {3}, strew::max{}); },
                                  cudaErrorStreamCaptureUnsupported, "beforehand"));
    strew::reset(policy, batch);
    strew::accumulate(policy, items.view(), strew::by_index(ids.view()), batch);
    strew::merge(policy, total, batch);
    strew::finish(policy, total, out.view());
  });
  replay(step);
  EXPECT_EQ(out.read(), (floats{-3, 0, 0}));
  EXPECT_TRUE(status.ok());

  assign(ids, ints{3, 2});
  replay(step);
  EXPECT_EQ(out.read(), (floats{-3, 0, -5}));
  EXPECT_EQ(status.position(), 0);
}

TEST_F(partial_results_on_a_device, are_untouched_by_measuring_and_by_too_little_scratch) {
  const auto items = place(floats{-3, -5});
  const auto ids = place(ints{0, 1});
  const auto out = place(floats(2, 99));
  auto so_far = strew::make_partial<float>(strew::cuda::par, {2}, strew::max{});
  const auto add = [&](const auto& policy) {
    strew::accumulate(policy, items.view(), strew::by_index(ids.view()), so_far);
  };

  const std::size_t bytes = strew::cuda::scratch_bytes(add);
  const auto scratch = place(std::vector<char>(bytes));
  EXPECT_TRUE(throws_cuda_error([&] { add(strew::cuda::par.with(scratch.data(), bytes - 1)); },
                                cudaErrorMemoryAllocation, "scratch"));
  strew::finish(strew::cuda::par, so_far, out.view());
  EXPECT_EQ(out.read(), (floats{0, 0}));
  EXPECT_EQ(so_far.next_position(), 0);

  add(strew::cuda::par.with(scratch.data(), bytes));
  strew::finish(strew::cuda::par, so_far, out.view());
  EXPECT_EQ(out.read(), (floats{-3, -5}));

  const auto make = [](const auto& policy) { strew::make_partial<float>(policy, {2}, strew::max{}); };
  EXPECT_TRUE(throws_error([&] { strew::cuda::scratch_bytes(make); }, {"before calling scratch_bytes"}));
}

}  // namespace
}  // namespace strew_test
