// What only CUDA has of the calls with many tables: graphs, memory, the radix sort and rules in device code.

#include <algorithm>
#include <cstdint>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "cuda/counting_allocator.cuh"
#include "cuda/device_test.cuh"
#include "support/placed_tables.hpp"

namespace strew_test {
namespace {

class device_tables : public device_test {
 protected:
  // Tables under Adam, with the loss |out|^2 / 2. So `out` is its own gradient.
  struct learner {
    random_source random{"device tables"};
    table_model model{random, {{40, 8, 5, -1, 0.5}, {7, 3, 2}, {40, 8, 3, 0}}, 30};
    placed_tables<float> weights{device(), model, model.draw_tables(random)};
    placed_tables<float> means{device(), model, model.filled(0)};
    placed_tables<float> squares{device(), model, model.filled(0)};
    strew::table_set<float, true> tables = strew::make_tables(strew::cuda::par, weights.views);
    strew::table_set<float, true> mean_tables = strew::make_tables(strew::cuda::par, means.views);
    strew::table_set<float, true> square_tables = strew::make_tables(strew::cuda::par, squares.views);
    buffer<std::int64_t> ids = place(model.ids);
    buffer<std::int64_t> offsets = place(model.offsets);
    buffer<float> out = place(floats(to_size(model.batch * model.columns()), 1));

    strew::view<float> samples() const { return out.view({model.batch, model.columns()}); }
    std::vector<table_values> read() const { return {weights.read(), means.read(), squares.read()}; }

    template <class Policy, class Step, class Rate>
    void update(const Policy& policy, const Step& step, const Rate& rate) const {
      strew::embedding_bags_update(policy, tables, ids.view(), strew::by_offsets(offsets.view()), samples(),
                                   strew::adam(mean_tables, square_tables, step, rate), strew::mean{});
    }

    template <class Policy, class Step, class Rate>
    void train(const Policy& policy, const Step& step, const Rate& rate) const {
      strew::embedding_bags(policy, tables, ids.view(), strew::by_offsets(offsets.view()), samples(), strew::mean{});
      update(policy, step, rate);
    }

    // As many look-ups, but of other rows and in other bags.
    void draw_batch() const {
      longs other_ids = ids.read(), other_offsets = offsets.read();
      for (std::int64_t& id : other_ids) id = (id + 1) % 7;
      std::copy(other_offsets.begin() + 2, other_offsets.end(), other_offsets.begin() + 1);
      assign(ids, other_ids);
      assign(offsets, other_offsets);
    }
  };

  // One row of ones. An update adds half of the last bit to each, so the noise alone decides its new value.
  struct halfway_row {
    static constexpr std::int64_t width = 256;
    const std::vector<strew::bfloat16> ones = std::vector<strew::bfloat16>(width, strew::bfloat16(1));
    buffer<strew::bfloat16> row = place(ones);
    buffer<std::int64_t> id = place(longs{0});
    buffer<float> grad_out = place(floats(width, -0x1p-8F));
    strew::table_set<strew::bfloat16, true> tables = strew::make_tables(strew::cuda::par, {row.view({1, width})});

    template <class Policy, class Optimizer>
    void update(const Policy& policy, const Optimizer& optimizer) const {
      strew::embedding_bags_update(policy, tables, id.view(), strew::by_size(1), grad_out.view({1, width}), optimizer);
    }

    floats read_and_reset() const {
      const std::vector<strew::bfloat16> values = row.read();
      assign(row, ones);
      return {values.begin(), values.end()};
    }

    static floats after_step(int number) {
      const halfway_row fresh;
      fresh.update(strew::cuda::par, strew::sgd(1).step(number));
      return fresh.read_and_reset();
    }
  };

  // With 8 look-ups to a sample, these are too many for the merge sort.
  static constexpr std::int64_t large_batch = strew::detail::gpu::most_small_ids / 8 + 1;

  static auto queued() { return strew::cuda::par_nosync.on(stream()); }

  // Every bag has its feature's longest size. All sums are exact.
  static void expect_replayed_sgd(const std::vector<feature>& features, std::int64_t batch) {
    random_source random("sorts");
    table_model model(random, features, batch, true);
    model.is_padded = true;
    table_values expected = model.draw_tables(random);
    const placed_tables<float> own(device(), model, expected);
    floats gradients(to_size(model.batch * model.columns()));
    for (float& value : gradients) value = static_cast<float>(random.between(-8, 8)) / 8;
    model.for_each_gradient(gradients, pooling::sum, [&](std::size_t table, std::size_t row, const doubles& gradient) {
      for (std::size_t c = 0; c < gradient.size(); ++c) expected[table][row * gradient.size() + c] -= gradient[c];
    });

    const auto tables = strew::make_tables(strew::cuda::par, own.views);
    const auto ids = place(model.ids), offsets = place(model.offsets);
    const auto weights = place(model.weights), grad_out = place(gradients);
    replay(capture([&] {
      strew::embedding_bags_update(queued(), tables, strew::padded(ids.view(), table_model::padding), weights.view(),
                                   strew::by_offsets(offsets.view()), grad_out.view({model.batch, model.columns()}),
                                   strew::sgd(1));
    }));
    EXPECT_TRUE(own.read() == expected);
  }
};

TEST_F(device_tables, replay_a_step_with_another_batch_rate_and_number) {
  const learner replayed, called;
  const auto number = place(ints{0});
  const auto rate = place(floats{0});
  const graph step = capture([&] { replayed.train(queued(), number.view(), rate.view()); });
  for (const auto& [next_number, next_rate] : {std::pair{1, 0.5F}, {2, 0.125F}, {50, 0.25F}}) {
    const auto before = replayed.read();
    assign(number, {next_number});
    assign(rate, {next_rate});
    replay(step);
    called.train(strew::cuda::par, next_number, next_rate);
    EXPECT_NE(replayed.read(), before);
    EXPECT_EQ(replayed.read(), called.read()) << "step " << next_number;
    replayed.draw_batch();
    called.draw_batch();
  }
}

TEST_F(device_tables, check_the_step_and_the_offsets_in_each_replay) {
  const learner replayed, called;
  const auto number = place(ints{0});
  const graph step = capture([&] { replayed.update(queued(), number.view(), 0.5); });
  const auto replay_and_check = [&] {
    replay(step);
    strew::cuda::synchronize(stream());
  };
  EXPECT_TRUE(throws_error(replay_and_check, {"step is 0"}));
  EXPECT_EQ(replayed.read(), called.read());

  longs bad = replayed.model.offsets;
  bad[70] = -1;
  assign(number, {1});
  assign(replayed.offsets, bad);
  EXPECT_TRUE(throws_index_error(replay_and_check, 70, {"offsets[70] = -1", "feature 2"}));
  EXPECT_EQ(replayed.read(), called.read());

  assign(replayed.offsets, replayed.model.offsets);
  replay_and_check();
  called.update(strew::cuda::par, 1, 0.5);
  EXPECT_EQ(replayed.read(), called.read());
}

TEST_F(device_tables, round_each_replay_by_the_noise_of_its_step) {
  const floats first = halfway_row::after_step(1), second = halfway_row::after_step(2);
  ASSERT_NE(first, second);

  const halfway_row stated;
  const auto number = place(longs{2});
  const graph by_number = capture([&] { stated.update(queued(), strew::sgd(1).step(number.view())); });
  replay(by_number);
  EXPECT_EQ(stated.read_and_reset(), second);
  assign(number, {1});
  replay(by_number);
  EXPECT_EQ(stated.read_and_reset(), first);

  const halfway_row counted;
  const graph by_count = capture([&] { counted.update(queued(), strew::sgd(1)); });
  replay(by_count);
  EXPECT_EQ(counted.read_and_reset(), first);
  replay(by_count);
  EXPECT_EQ(counted.read_and_reset(), second);
}

TEST_F(device_tables, count_no_update_that_was_only_measured_or_that_failed) {
  const halfway_row own;
  strew::cuda::scratch_bytes([&](const auto& policy) { own.update(policy, strew::sgd(1)); });
  assign(own.id, {1});
  EXPECT_THROW(own.update(strew::cuda::par, strew::sgd(1)), strew::index_error);
  assign(own.id, {0});
  own.update(strew::cuda::par, strew::sgd(1));
  EXPECT_EQ(own.read_and_reset(), halfway_row::after_step(1));
}

TEST_F(device_tables, are_not_made_in_a_capture_or_while_measuring) {
  const auto table = place(floats(4));
  const auto make = [&](const auto& policy) { strew::make_tables(policy, {table.view()}); };
  EXPECT_TRUE(throws_error([&] { strew::cuda::scratch_bytes(make); }, {"make the tables before"}));
  capture([&] {
    EXPECT_TRUE(
        throws_cuda_error([&] { make(queued()); }, cudaErrorStreamCaptureUnsupported, "make the tables beforehand"));
  });
}

TEST_F(device_tables, refuse_host_memory_by_name) {
  if (reaches_pageable_memory()) GTEST_SKIP() << "this device reaches all host memory";
  const learner own;
  const auto before = own.read();
  floats values = own.out.read();
  const auto samples = strew::view(values, {own.model.batch, own.model.columns()});
  const auto ids = own.ids.view();
  const auto bags = strew::by_offsets(own.offsets.view());
  longs host_ids = own.model.ids, host_offsets = own.model.offsets;
  floats host_weights = own.model.weights;
  for (const auto policy : {strew::cuda::par, strew::cuda::par_nosync}) {
    const auto make = [&] { strew::make_tables(policy, {own.weights.views[0], samples}); };
    const auto pool = [&](const auto&... rest) { strew::embedding_bags(policy, own.tables, rest..., strew::mean{}); };
    const auto update = [&](const auto&... rest) {
      strew::embedding_bags_update(policy, own.tables, rest..., strew::sgd(1));
    };
    EXPECT_TRUE(refuses_host_memory("the table of feature 1", make));
    EXPECT_TRUE(refuses_host_memory("ids", [&] { pool(strew::view(host_ids), bags, own.samples()); }));
    EXPECT_TRUE(refuses_host_memory("offsets", [&] { pool(ids, strew::by_offsets(host_offsets), own.samples()); }));
    EXPECT_TRUE(refuses_host_memory("out", [&] { pool(ids, bags, samples); }));
    EXPECT_TRUE(refuses_host_memory("weights", [&] { update(ids, host_weights, bags, own.samples()); }));
    EXPECT_TRUE(refuses_host_memory("grad_out", [&] { update(ids, bags, samples); }));
    EXPECT_TRUE(refuses_host_memory("step", [&] { own.update(policy, ints{1}, 0.5); }));
    EXPECT_TRUE(refuses_host_memory("rate", [&] { own.update(policy, 1, floats{0.5}); }));
  }
  EXPECT_EQ(own.read(), before);
}

TEST_F(device_tables, train_in_the_scratch_that_was_measured) {
  const learner own, expected;
  const std::size_t bytes = strew::cuda::scratch_bytes([&](const auto& policy) { own.train(policy, 1, 0.5); });
  const auto block = place(std::vector<char>(bytes));
  EXPECT_TRUE(throws_cuda_error([&] { own.update(queued().with(block.data(), bytes - 1), 1, 0.5); },
                                cudaErrorMemoryAllocation, std::to_string(bytes)));
  EXPECT_EQ(own.read(), expected.read());

  replay(capture([&] { own.train(queued().with(block.data(), bytes), 1, 0.5); }));
  expected.train(strew::cuda::par, 1, 0.5);
  EXPECT_EQ(own.read(), expected.read());
}

TEST_F(device_tables, take_no_scratch_for_rows_that_are_not_looked_up) {
  const auto ids = place(longs(100));
  const auto grad_out = place(floats(25));
  const auto bytes_for = [&](std::size_t rows) {
    const auto table = place(floats(rows));
    const auto tables = strew::make_tables(strew::cuda::par, {table.view()});
    return strew::cuda::scratch_bytes([&](const auto& policy) {
      strew::embedding_bags_update(policy, tables, ids.view(), strew::by_size(4), grad_out.view({25, 1}),
                                   strew::sgd(1));
    });
  };
  EXPECT_EQ(bytes_for(1'000'000), bytes_for(10));
}

TEST_F(device_tables, are_untouched_if_the_allocator_fails) {
  const learner own, expected;
  ledger books;
  books.is_exhausted = true;
  for (const auto policy : {strew::cuda::par, strew::cuda::par_nosync})
    EXPECT_THROW(own.update(policy.with(counting_allocator{&books}), 1, 0.5), std::bad_alloc);
  strew::cuda::synchronize();
  EXPECT_EQ(own.read(), expected.read());

  books.is_exhausted = false;
  own.update(strew::cuda::par.with(counting_allocator{&books}), 1, 0.5);
  expected.update(strew::cuda::par, 1, 0.5);
  EXPECT_EQ(own.read(), expected.read());
  EXPECT_EQ(books.blocks, 1);  // So no later request could have failed.
  EXPECT_EQ(books.in_use, 0U);
}

// The tables have 2^16 rows in all, so the key of a dropped look-up needs a bit that no row's does.
TEST_F(device_tables, replay_an_update_that_takes_the_radix_sort) {
  expect_replayed_sgd({{65'000, 2, 5, -1, 0.5}, {536, 4, 2}, {65'000, 2, 1, 0}}, large_batch);
}

// A table without columns takes no memory, but its rows have keys.
TEST_F(device_tables, sort_by_keys_of_32_bits_and_more) {
  expect_replayed_sgd({{3'000'000'000, 0, 1}, {50, 4, 3}}, 100);
  const std::vector<feature> beyond{{50, 2, 3}, {(std::int64_t{1} << 32) - 50, 0, 1}, {50, 2, 4}};
  expect_replayed_sgd(beyond, 100);
  expect_replayed_sgd(beyond, large_batch);
}

// Each step is the gradient, but at most *limit. A test's body, being private, can have no device lambda.
void add_clipped(const strew::table_set<float, true>& tables, strew::view<std::int64_t> ids,
                 strew::view<float> grad_out, strew::view<float> rows, const float* limit) {
  const auto rule = [limit] __device__(float weight, float gradient) { return weight + fminf(gradient, *limit); };
  strew::embedding_bags_update(strew::cuda::par, tables, ids, strew::by_size(1), grad_out, rule);
  strew::index_update(strew::cuda::par, grad_out, ids, rows, rule);
}

TEST_F(device_tables, take_a_device_lambda_as_their_rule_as_index_update_does) {
  const auto table = place(floats{10, 20, 30}), rows = place(floats{10, 20, 30});
  const auto ids = place(longs{2, 0, 2});
  const auto grad_out = place(floats{3, 1, 3}), limit = place(floats{4});
  add_clipped(strew::make_tables(strew::cuda::par, {table.view()}), ids.view(), grad_out.view({3, 1}),
              rows.view({3, 1}), limit.data());
  EXPECT_EQ(table.read(), (floats{11, 20, 34}));
  EXPECT_EQ(rows.read(), (floats{11, 20, 34}));
}

}  // namespace
}  // namespace strew_test
