// Streams, graphs and the status.

#include <thread>

#include "cuda/device_test.cuh"

namespace strew_test {
namespace {

using strew::options;
using strew::cuda::par;
using strew::cuda::par_nosync;

using streams = device_test;

TEST_F(streams, a_graph_replays_on_other_ids) {
  for (const options adding : {options().include_self(), options().include_self().any_order()}) {
    ints cycle(5000);
    for (std::size_t i = 0; i < cycle.size(); ++i) cycle[i] = static_cast<int>(i % 4);
    const auto ones = place(floats(5000, 1));
    const auto ids = place(cycle);
    const auto out = place(floats(4, 0));
    strew::cuda::status status;
    const auto policy = par_nosync.on(stream()).report_to(status);
    const graph add = capture([&] { strew::scatter(policy, ones.view(), ids.view(), out.view(), adding); });
    EXPECT_EQ(out.read(), floats(4, 0));

    replay(add);
    EXPECT_EQ(out.read(), floats(4, 1250));

    ints twos(5000, 2);
    assign(ids, twos);
    assign(out, floats(4, 0));
    replay(add);
    EXPECT_EQ(out.read(), (floats{0, 0, 5000, 0}));
    EXPECT_TRUE(status.ok());

    twos[70] = 4;
    twos[4000] = -1;
    assign(ids, twos);
    replay(add);
    EXPECT_EQ(out.read(), (floats{0, 0, 9998, 0}));
    EXPECT_EQ(status.position(), 70);
  }
}

TEST_F(streams, every_verb_can_be_captured) {
  const auto items = place(floats{1, 2, 4, 8});
  const auto lengths = place(ints{1, 3});
  const auto ids = place(ints(4));
  const auto sums = place(floats(2));
  const auto spread = place(floats(4));
  const auto planned = place(floats(2));
  const auto plan = strew::make_plan(par, strew::by_index(place(ints{1, 0, 1, 0}).view()));
  const auto policy = par_nosync.on(stream());
  const graph all = capture([&] {
    strew::sorted_index_from_lengths(policy, lengths.view(), ids.view());
    strew::segment_coo(policy, items.view(), ids.view(), sums.view());
    strew::gather(policy, sums.view(), strew::by_lengths(lengths.view()), spread.view());
    strew::reduce(policy, spread.view(), plan, planned.view());
  });
  replay(all);
  EXPECT_EQ(planned.read(), (floats{28, 15}));
  assign(lengths, ints{3, 1});
  replay(all);
  EXPECT_EQ(planned.read(), (floats{15, 14}));
}

TEST_F(streams, what_must_wait_is_refused_without_spoiling_the_capture) {
  const auto items = place(floats{1, 2});
  const auto ids = place(ints{0, 0});
  const auto out = place(floats(1));
  const auto policy = par_nosync.on(stream());
  const auto refused = [](const auto& call) {
    return throws_cuda_error(call, cudaErrorStreamCaptureUnsupported, "captured");
  };
  replay(capture([&] {
    EXPECT_TRUE(refused([&] { strew::scatter(par.on(stream()), items.view(), ids.view(), out.view()); }));
    EXPECT_TRUE(refused([&] { strew::group_count(policy, ids.view()); }));
    EXPECT_TRUE(refused([&] { strew::make_plan(policy, strew::by_index(ids.view(), 1)); }));
    strew::scatter(policy, items.view(), ids.view(), out.view());
  }));
  EXPECT_EQ(out.read(), floats{3});
}

TEST_F(streams, par_follows_earlier_work_on_its_stream) {
  const auto items = place(floats{1, 2});
  const auto ids = place(ints{7, 7});
  const auto out = place(floats(1));
  require(cudaMemsetAsync(ids.data(), 0, 2 * sizeof(int), stream()));
  strew::scatter(par.on(stream()), items.view(), ids.view(), out.view());
  EXPECT_EQ(out.read(), floats{3});
}

TEST_F(streams, a_status_keeps_the_first_fault_until_it_is_cleared) {
  const auto items = place(floats{1, 2, 4, 8});
  const auto early = place(ints{0, 9, 1, 1});
  const auto late = place(ints{0, 1, 1, 7});
  const auto out = place(floats(2));
  strew::cuda::status status;
  const auto policy = par_nosync.on(stream()).report_to(status);
  EXPECT_EQ(status.position(), -1);

  strew::segment_coo(policy, items.view(), late.view(), out.view());
  wait();
  EXPECT_EQ(out.read(), (floats{1, 6}));
  strew::scatter(policy, items.view(), early.view(), out.view());
  wait();
  EXPECT_EQ(out.read(), (floats{1, 12}));
  EXPECT_FALSE(status.ok());
  EXPECT_TRUE(throws_index_error([&] { status.check(); }, 3, {"index", "7", "2"}));

  status.clear();
  strew::scatter(policy, items.view(), early.view(), out.view(), options().skip_out_of_range());
  wait();
  EXPECT_TRUE(status.ok());
  EXPECT_NO_THROW(status.check());
}

TEST_F(streams, groups_out_of_order_write_nothing) {
  const auto items = place(floats{1, 2, 4, 8});
  const auto out = place(floats{5, 6});
  const auto expect_nothing = [&](const auto& groups, std::int64_t position) {
    strew::cuda::status status;
    const auto policy = par_nosync.on(stream()).report_to(status);
    strew::reduce(policy, items.view(), groups, out.view());
    strew::reduce(par_nosync.on(stream()), items.view(), strew::make_plan(policy, groups), out.view());
    EXPECT_TRUE(throws_index_error([] { strew::cuda::synchronize(stream()); }, position, {}));
    EXPECT_EQ(status.position(), position);
    EXPECT_EQ(out.read(), (floats{5, 6}));
  };
  expect_nothing(strew::by_offsets(place(ints{0, 3, 2}).view()), 2);
  expect_nothing(strew::by_lengths(place(ints{-1, 5}).view()), 0);
  expect_nothing(strew::by_sorted_index(place(ints{0, 1, 0, 1}).view(), 2), 2);
  expect_nothing(strew::by_sorted_index(place(ints{0, -1, 1, 1}).view(), 2), 1);
}

TEST_F(streams, a_plan_that_did_not_wait_brings_its_fault_to_each_call) {
  const auto items = place(floats{1, 2, 4, 8});
  const auto expect_fault = [&](const auto& groups, std::int64_t position, const floats& without_waiting) {
    const auto plan = strew::make_plan(par_nosync.on(stream()), groups);
    EXPECT_TRUE(throws_index_error([] { strew::cuda::synchronize(stream()); }, position, {"index"}));
    const auto out = place(floats(3, 7));
    const auto add = [&](const auto& policy) { strew::reduce(policy.on(stream()), items.view(), plan, out.view()); };
    const auto spread = [&] { strew::gather(par.on(stream()), out.view(), plan, items.view()); };
    EXPECT_TRUE(throws_index_error([&] { add(par); }, position, {"index"}));
    EXPECT_TRUE(throws_index_error(spread, position, {"index"}));
    EXPECT_EQ(out.read(), floats(3, 7));

    strew::cuda::status status;
    add(par_nosync.report_to(status));
    wait();
    EXPECT_TRUE(throws_index_error([&] { status.check(); }, position, {"index"}));
    EXPECT_EQ(out.read(), without_waiting);
  };
  expect_fault(strew::by_sorted_index(place(ints{0, 2, 1, 1}).view(), 3), 2, floats(3, 7));
  expect_fault(strew::by_index(place(ints{0, 9, 1, 1}).view(), 3), 1, floats{1, 12, 0});

  const auto ids = place(ints{2, 0, 1, 1});
  const auto good = strew::make_plan(par_nosync.on(stream()), strew::by_index(ids.view(), 3));
  const auto out = place(floats(3));
  strew::reduce(par.on(stream()), items.view(), good, out.view());
  EXPECT_EQ(out.read(), (floats{2, 12, 1}));
}

TEST_F(streams, a_large_sort_names_an_error_that_was_pending) {
  const auto ids = place(ints(strew::detail::gpu::most_small_ids + 1, 1));
  const auto sort = [&] { strew::make_plan(par, strew::by_index(ids.view(), 2)); };
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  EXPECT_TRUE(throws_cuda_error(sort, cudaErrorMemoryAllocation, "an earlier CUDA call"));
  EXPECT_NO_THROW(sort());
}

TEST_F(streams, threads_share_a_plan_each_on_its_own_stream) {
  const auto items = place(floats{1, 2, 4, 8});
  const auto plan = strew::make_plan(par, strew::by_index(place(ints{1, 0, 1, 0}).view()));
  const auto work = [&] {
    const auto out = place(floats(2));
    strew::reduce(par.on(cudaStreamPerThread), items.view(), plan, out.view());
    EXPECT_EQ(out.read(), (floats{10, 5}));
  };
  std::thread other(work);
  work();
  other.join();
}

}  // namespace
}  // namespace strew_test
