// Partial results in graphs, without waiting, and with the user's scratch.

#include <optional>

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

TEST_F(partial_results_on_a_device, give_the_last_item_of_the_last_replay) {
  const auto item = place(floats{0});
  const auto id = place(ints{0});
  const auto out = place(floats(1));
  const auto policy = strew::cuda::par_nosync.on(stream());
  auto so_far = strew::make_partial<float>(policy, {1}, strew::last{});
  const graph step = capture([&] { strew::accumulate(policy, item.view(), strew::by_index(id.view()), so_far); });
  for (const float value : {1.0F, 9.0F, 5.0F}) {
    assign(item, floats{value});
    replay(step);
  }
  strew::finish(strew::cuda::par, so_far, out.view());
  EXPECT_EQ(out.read(), floats{5});
}

// The positions of the maxima of two groups. Batches have one item, and the second group stays empty.
class replayed_positions : public device_test {
 protected:
  static auto make(std::int64_t first_position = 0) {
    const auto all_three = strew::fuse(strew::variance{}, strew::argmax{}, strew::count{});
    return strew::make_partial<float>(strew::cuda::par, {2}, all_three, first_position);
  }

  template <class Policy, class Partial>
  void add(const Policy& policy, Partial& so_far) const {
    strew::accumulate(policy, item().view(), strew::by_index(id().view()), so_far);
  }

  void replay_on(const graph& step, const floats& values) const {
    for (const float value : values) {
      assign(item(), floats{value});
      replay(step);
    }
  }

  template <class Position = std::int64_t, class Partial>
  static std::vector<Position> positions(const Partial& so_far) {
    const auto values = place(floats(4));
    const auto found = place(std::vector<Position>(2));
    const auto counts = place(ints(2));
    strew::finish(strew::cuda::par, so_far,
                  strew::outputs(values.view({2}), strew::view(values.data() + 2, {2}), found.view(), counts.view()));
    return found.read();
  }

  void SetUp() override {
    device_test::SetUp();
    if (IsSkipped()) return;
    item_ = place(floats{0});
    id_ = place(ints{0});
  }

  const buffer<float>& item() const { return *item_; }
  const buffer<int>& id() const { return *id_; }
  static auto queued() { return strew::cuda::par_nosync.on(stream()); }

 private:
  std::optional<buffer<float>> item_;
  std::optional<buffer<int>> id_;
};

TEST_F(replayed_positions, continue_through_replays_calls_and_resets) {
  auto so_far = make();
  const graph step = capture([&] { add(queued(), so_far); });
  EXPECT_EQ(so_far.next_position(), 0);
  replay_on(step, {1, 9, 5});
  EXPECT_EQ(positions(so_far), (longs{1, 3}));
  EXPECT_EQ(so_far.next_position(), 3);

  strew::cuda::scratch_bytes([&](const auto& measuring) { add(measuring, so_far); });
  assign(item(), floats{10});
  add(strew::cuda::par, so_far);
  EXPECT_EQ(positions(so_far), (longs{3, 4}));

  strew::reset(strew::cuda::par, so_far, 100);
  replay_on(step, {1, 2});
  EXPECT_EQ(positions(so_far), (longs{101, 102}));
  EXPECT_EQ(so_far.next_position(), 102);
}

TEST_F(replayed_positions, must_fit_their_type) {
  auto so_far = make(INT32_MAX - 2);
  const graph step = capture([&] { add(queued(), so_far); });
  replay_on(step, {1, 2});
  EXPECT_EQ(positions<int>(so_far), (ints{INT32_MAX - 1, INT32_MAX}));
  replay(step);
  EXPECT_TRUE(throws_error([&] { positions<int>(so_far); }, {"2147483648"}));
}

TEST_F(replayed_positions, start_anew_in_a_graph_that_resets) {
  auto so_far = make();
  const graph step = capture([&] {
    strew::reset(queued(), so_far, 7);
    add(queued(), so_far);
  });
  replay_on(step, {9, 1});
  EXPECT_EQ(positions(so_far), (longs{7, 8}));
}

TEST_F(replayed_positions, are_taken_up_by_a_bad_batch_unless_it_throws) {
  auto so_far = make();
  strew::cuda::status status;
  assign(id(), ints{2});
  EXPECT_TRUE(throws_index_error([&] { add(strew::cuda::par, so_far); }, 0, {"index"}));
  EXPECT_EQ(positions(so_far), (longs{0, 0}));
  add(queued().report_to(status), so_far);
  wait();
  EXPECT_FALSE(status.ok());
  EXPECT_EQ(so_far.next_position(), 1);
  EXPECT_EQ(positions(so_far), (longs{1, 1}));
}

TEST_F(replayed_positions, are_merged_only_while_they_lie_apart) {
  auto early = make();
  auto late = make(2);
  assign(item(), floats{7});
  add(strew::cuda::par, late);
  const graph step = capture([&] { add(queued(), early); });
  replay_on(step, {1, 9, 5});
  EXPECT_TRUE(throws_error([&] { strew::merge(strew::cuda::par, late, early); }, {"[2, 3)", "first_position"}));
  EXPECT_EQ(positions(late), (longs{2, 3}));

  strew::reset(strew::cuda::par, late, 3);
  add(strew::cuda::par, late);
  strew::cuda::status status;
  const graph join = capture([&] { strew::merge(queued().report_to(status), late, early); });
  replay(join);
  EXPECT_TRUE(status.ok());
  EXPECT_EQ(positions(late), (longs{1, 4}));

  replay_on(step, {20});
  replay(join);
  EXPECT_TRUE(throws_error([&] { status.check(); }, {"[0, 4)"}));
  EXPECT_EQ(positions(late), (longs{1, 4}));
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
