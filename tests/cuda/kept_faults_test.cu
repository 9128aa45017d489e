// Bad input under par_nosync with no status: the device keeps the fault, and one later call throws it.

#include <atomic>
#include <thread>

#include "cuda/device_test.cuh"

namespace strew_test {
namespace {

class kept_faults : public device_test {
 protected:
  static auto queue() { return strew::cuda::par_nosync.on(stream()); }
  static void synchronize() { strew::cuda::synchronize(stream()); }

  static void expect_kept(std::int64_t position, const char* fragment) {
    EXPECT_TRUE(throws_index_error(synchronize, position, {fragment}));
    EXPECT_NO_THROW(synchronize());
  }

  // Adds [1, 2, 4] to `out` by `ids`.
  struct sums {
    buffer<int> ids;
    buffer<float> items = place(floats{1, 2, 4});
    buffer<float> out = place(floats(2));

    template <class Policy>
    void operator()(const Policy& policy, strew::options asked = {}) const {
      strew::scatter(policy, items.view(), ids.view(), out.view(), asked.include_self());
    }
  };
};

TEST_F(kept_faults, synchronize_throws_the_first_once) {
  const sums first{place(ints{0, 7, 1})};
  const sums second{place(ints{0, 0, 9})};
  const graph both = capture([&] {
    first(queue());
    second(queue());
  });
  replay(both);
  expect_kept(1, "strew: index[1] = 7 is out of range");
  EXPECT_EQ(first.out.read(), (floats{1, 4}));

  assign(first.ids, ints{0, 1, 1});
  replay(both);
  expect_kept(2, "index[2] = 9");
  assign(second.ids, ints{0, 1, 1});
  replay(both);
  EXPECT_NO_THROW(synchronize());
}

TEST_F(kept_faults, a_result_that_does_not_fit_is_kept_even_when_unchecked) {
  const auto items = place(longs{5, 3'000'000'000});
  const auto ids = place(ints{0, 1});
  const auto out = place(ints{1, 2});
  const graph call = capture([&] {
    strew::reduce(queue(), items.view(), strew::by_index(ids.view()), out.view(), strew::max{},
                  strew::options().include_self().unchecked());
  });
  replay(call);
  EXPECT_TRUE(throws_error(synchronize, {"out", "3000000000"}));
  EXPECT_EQ(out.read(), (ints{1, 2}));

  assign(items, longs{5, 6});
  replay(call);
  EXPECT_NO_THROW(synchronize());
  EXPECT_EQ(out.read(), (ints{5, 6}));
}

TEST_F(kept_faults, every_kind_of_groups_keeps_its_fault) {
  const auto items = place(floats{1, 2, 4});
  const auto out = place(floats{5, 6});
  const auto expect_for = [&](const auto& groups, std::int64_t position, const char* fragment) {
    strew::reduce(queue(), items.view(), groups, out.view());
    expect_kept(position, fragment);
    strew::gather(queue(), out.view(), groups, items.view());
    expect_kept(position, fragment);
    const auto plan = strew::make_plan(queue(), groups);
    expect_kept(position, fragment);
    strew::reduce(queue(), items.view(), plan, out.view());
    expect_kept(position, fragment);
  };
  expect_for(strew::by_index(place(ints{0, 7, 1}).view(), 2), 1, "index[1] = 7");
  expect_for(strew::by_sorted_index(place(ints{1, 0, 1}).view(), 2), 1, "must be sorted");
  expect_for(strew::by_offsets(place(ints{0, 3, 2}).view()), 2, "offsets[2] = 2");
  expect_for(strew::by_lengths(place(ints{-1, 4}).view()), 0, "lengths[0] = -1");
}

TEST_F(kept_faults, updates_conversions_and_atomics_keep_theirs) {
  const sums bad{place(ints{0, -7, 1})};
  bad(queue(), strew::options().any_order());
  expect_kept(1, "index[1] = -7");
  strew::index_add(queue(), bad.items.view(), bad.ids.view(), bad.out.view());
  expect_kept(1, "index[1] = -7");
  strew::sorted_index_from_lengths(queue(), bad.ids.view(), place(ints(4)).view());
  expect_kept(1, "lengths[1] = -7");
}

TEST_F(kept_faults, a_later_call_throws_it_and_does_nothing) {
  const sums bad{place(ints{0, 7, 1})};
  const sums good{place(ints{0, 1, 1})};
  const auto expect_thrown_by = [&](const auto& policy) {
    assign(good.out, floats(2));
    EXPECT_TRUE(throws_index_error([&] { good(policy); }, 1, {"an earlier call's index[1] = 7"}));
    good(policy);
    require(cudaDeviceSynchronize());
    EXPECT_EQ(good.out.read(), (floats{1, 6}));
  };
  bad(queue());
  expect_thrown_by(strew::cuda::par.on(stream()));
  bad(queue());
  wait();
  expect_thrown_by(strew::cuda::par_nosync);
}

TEST_F(kept_faults, measuring_and_capturing_leave_it) {
  const sums bad{place(ints{0, 7, 1})};
  bad(queue());
  wait();
  EXPECT_GT(strew::cuda::scratch_bytes(bad), 0U);
  capture([&] { EXPECT_TRUE(throws_cuda_error(synchronize, cudaErrorStreamCaptureUnsupported, "captured")); });
  expect_kept(1, "index[1] = 7");
}

TEST_F(kept_faults, none_is_kept_that_was_reported_or_allowed) {
  const sums bad{place(ints{0, 7, 1})};
  strew::cuda::status status;
  bad(queue().report_to(status));
  bad(queue(), strew::options().skip_out_of_range());
  EXPECT_THROW(bad(strew::cuda::par.on(stream())), strew::index_error);
  EXPECT_NO_THROW(synchronize());
  EXPECT_EQ(status.position(), 1);
}

TEST_F(kept_faults, only_one_of_several_threads_gets_it) {
  const sums bad{place(ints{0, 7, 1})};
  bad(queue());
  std::atomic<int> caught{0};
  std::vector<std::thread> threads(4);
  for (std::thread& each : threads) {
    each = std::thread([&] { caught += throws_index_error(synchronize, 1, {"index[1] = 7"}) ? 1 : 0; });
  }
  for (std::thread& each : threads) each.join();
  EXPECT_EQ(caught, 1);
}

}  // namespace
}  // namespace strew_test
