// A call of several steps, as softmax and the backward passes are, is still one call: one block of scratch, one error
// on its ids, and no wait. The types are those of the behaviour tests, whose kernels these share.

#include "cuda/counting_allocator.cuh"
#include "cuda/device_test.cuh"

namespace strew_test {
namespace {

class steps_on_a_device : public device_test {
 protected:
  static constexpr std::int64_t n = 1200;
  static constexpr std::int64_t m = 7;
  static constexpr std::int64_t width = 128;
  static constexpr std::int64_t bad_position = 900;

  template <class T>
  static buffer<T> varied(std::int64_t size, int period) {
    std::vector<T> values(to_size(size));
    for (std::int64_t i = 0; i < size; ++i) values[to_size(i)] = static_cast<T>(i % period) / 4;
    return place(values);
  }

  static longs cycle(std::int64_t period) {
    longs ids(n);
    for (std::int64_t i = 0; i < n; ++i) ids[to_size(i)] = i % period;
    return ids;
  }

  // call(policy, ids, options) takes n ids under m, and writes to `out`.
  template <class T, class Call>
  static void expect_one_call(const buffer<T>& out, const char* ids_name, const Call& call) {
    const auto ids = place(cycle(m));
    const std::vector<T> blank(out.read().size(), -77);
    const auto result_of = [&](const auto& work) {
      assign(out, blank);
      work();
      return out.read();
    };
    const strew::options checked;
    const std::size_t bytes =
        strew::cuda::scratch_bytes([&](const auto& policy) { call(policy, ids.view(), checked); });
    EXPECT_LT(bytes, n * width * sizeof(T) / 4);

    ledger books;
    const auto waiting = strew::cuda::par.with(counting_allocator{&books});
    const auto expected = result_of([&] { call(waiting, ids.view(), checked); });
    EXPECT_NE(expected, blank);
    EXPECT_EQ(books.blocks, 1);
    EXPECT_EQ(books.peak, (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double));

    const auto scratch = place(std::vector<char>(bytes));
    strew::cuda::status status;
    const auto queueing = strew::cuda::par_nosync.on(stream()).report_to(status).with(scratch.data(), bytes);
    const graph captured = capture([&] { call(queueing, ids.view(), checked); });
    EXPECT_EQ(result_of([&] { replay(captured); }), expected);
    EXPECT_TRUE(status.ok());

    longs others = cycle(m - 2);
    others[bad_position] = m;
    others.back() = -1;
    assign(ids, others);
    EXPECT_TRUE(throws_index_error([&] { call(waiting, ids.view(), checked); }, bad_position, {ids_name}));
    const auto skipping = result_of([&] { call(waiting, ids.view(), checked.skip_out_of_range()); });
    EXPECT_NE(skipping, expected);
    EXPECT_EQ(result_of([&] { replay(captured); }), skipping);
    EXPECT_TRUE(throws_index_error([&] { status.check(); }, bad_position, {ids_name}));
  }
};

TEST_F(steps_on_a_device, fuse) {
  const auto items = varied<float>(n * width, 13);
  const auto out = place(floats(4 * m * width));
  const auto part = [&](std::int64_t k) { return strew::view(out.data() + k * m * width, {m, width}); };
  expect_one_call(out, "index", [&](const auto& policy, const auto& ids, const auto& opts) {
    strew::scatter(policy, items.view({n, width}), ids, strew::outputs(part(0), part(1), part(2), part(3)),
                   strew::fuse(strew::mean{}, strew::min{}, strew::max{}, strew::stddev{}), opts);
  });
}

TEST_F(steps_on_a_device, softmax_and_its_gradient) {
  const auto items = varied<float>(n * width, 13);
  const auto grad_out = varied<float>(n * width, 11);
  const auto out = place(floats(n * width));
  expect_one_call(out, "index", [&](const auto& policy, const auto& ids, const auto& opts) {
    strew::softmax(policy, items.view({n, width}), strew::by_index(ids, m), out.view({n, width}), opts);
  });
  expect_one_call(out, "index", [&](const auto& policy, const auto& ids, const auto& opts) {
    strew::softmax_backward(policy, items.view({n, width}), strew::by_index(ids, m), grad_out.view({n, width}),
                            out.view({n, width}), opts);
  });
}

TEST_F(steps_on_a_device, reduce_backward) {
  const auto items = varied<float>(n * width, 13);
  const auto grad_out = varied<float>(m * width, 11);
  const auto out = place(floats(n * width));
  const auto expect_for = [&](const auto& reducer) {
    expect_one_call(out, "index", [&](const auto& policy, const auto& ids, const auto& opts) {
      strew::reduce_backward(policy, items.view({n, width}), strew::by_index(ids), strew::none,
                             grad_out.view({m, width}), out.view({n, width}), reducer, opts);
    });
  };
  expect_for(strew::mean{});
  expect_for(strew::max{});
}

TEST_F(steps_on_a_device, dense_and_compact_table_gradients) {
  const auto table = varied<float>(m * width, 13);
  const auto offsets = place(longs{0, 1, 1, n});
  const auto grad_out = varied<float>(3 * width, 11);
  const auto out = place(floats(m * width));
  const auto distinct = place(longs(m));
  const auto count = place(longs(1));
  const auto expect_into = [&](const auto& grad_table) {
    expect_one_call(out, "ids", [&](const auto& policy, const auto& ids, const auto& opts) {
      strew::embedding_bag_backward(policy, table.view({m, width}), ids, strew::by_offsets(offsets.view()), strew::none,
                                    grad_out.view({3, width}), grad_table, opts);
    });
  };
  expect_into(out.view({m, width}));
  expect_into(strew::compact(distinct.view(), out.view({m, width}), count.view()));
  EXPECT_EQ(count.read(), longs{m - 2});
}

TEST_F(steps_on_a_device, weighted_scatter_backward) {
  constexpr std::int64_t t = 2;
  const auto src = varied<double>(n * width, 13);
  const auto weights = varied<double>(t * n, 5);
  const auto grad_out = varied<double>(t * m * width, 11);
  const auto out = place(std::vector<double>(n * width + t * n));
  expect_one_call(out, "index", [&](const auto& policy, const auto& ids, const auto& opts) {
    strew::weighted_scatter_backward(policy, src.view({n, width}), weights.view({t, n}), ids, strew::none,
                                     grad_out.view({t, m, width}), out.view({n, width}),
                                     strew::view(out.data() + n * width, {t, n}), opts);
  });
}

TEST_F(steps_on_a_device, write_nothing_after_bad_offsets) {
  const auto items = place(floats{1, 2, 4, 8});
  const auto offsets = place(longs{0, 3, 2});
  strew::cuda::status status;
  strew::softmax(strew::cuda::par_nosync.on(stream()).report_to(status), items.view(),
                 strew::by_offsets(offsets.view()), items.view());
  wait();
  EXPECT_EQ(status.position(), 2);
  EXPECT_EQ(items.read(), (floats{1, 2, 4, 8}));
}

TEST_F(steps_on_a_device, refuse_host_memory_by_name_before_the_first_writes) {
  if (reaches_pageable_memory()) GTEST_SKIP() << "this device reaches all host memory";
  const auto policy = strew::cuda::par;
  const auto ids = place(longs{0, 1});
  const auto offsets = place(longs{0, 1, 2});
  const auto values = place(floats{1, 2});
  const auto doubles = place(std::vector<double>{1, 2});
  const auto out = place(std::vector<double>{5, 5});
  floats host(2);
  std::vector<double> host_doubles(2);
  const auto i = strew::by_index(ids.view(), 2);
  const auto x = values.view();
  const auto scatter_gradients = [&](auto&& grad_src, auto&& grad_weights) {
    strew::weighted_scatter_backward(policy, doubles.view(), doubles.view(), i, strew::none, doubles.view(), grad_src,
                                     grad_weights);
  };
  EXPECT_TRUE(refuses_host_memory("grad_items", [&] { strew::softmax_backward(policy, x, i, x, host); }));
  EXPECT_TRUE(refuses_host_memory("grad_items",
                                  [&] { strew::reduce_backward(policy, x, i, strew::none, x, host, strew::mean{}); }));
  EXPECT_TRUE(refuses_host_memory("grad_table", [&] {
    strew::embedding_bag_backward(policy, x, ids.view(), strew::by_offsets(offsets.view()), strew::none, x, host);
  }));
  EXPECT_TRUE(refuses_host_memory("grad_src", [&] { scatter_gradients(host_doubles, out.view()); }));
  EXPECT_TRUE(refuses_host_memory("grad_weights", [&] { scatter_gradients(out.view(), host_doubles); }));
  EXPECT_EQ(out.read(), (std::vector<double>{5, 5}));
}

}  // namespace
}  // namespace strew_test
