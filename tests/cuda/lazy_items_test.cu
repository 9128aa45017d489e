// What lazy items add to graphs, the status, memory and device code.

#include <functional>

#include "cuda/device_test.cuh"

namespace strew_test {

// Extended lambdas need a named function around them. One states its result, and one leaves it to be presumed.
void dot_of_lambdas(strew::view<int> steps, strew::view<float> a, strew::view<float> b, strew::view<float> out) {
  const float step = 0.5F;
  const auto scaled =
      strew::transformed([step] __device__(int k) -> float { return step * static_cast<float>(k); }, steps);
  const auto relu = [] __device__(float x) { return fmaxf(x, 0); };
  strew::dot(strew::cuda::par, scaled, strew::transformed(relu, strew::transformed(std::minus{}, a, b)), out);
}

namespace {

using strew::cuda::par;
using strew::cuda::par_nosync;

class lazy_items : public device_test {
 protected:
  template <class Policy, class Table, class Ids, class Weights, class Groups>
  static void add_bags(const Policy& policy, const Table& table, const Ids& ids, const Weights& weights,
                       const Groups& bags, strew::view<float> out) {
    strew::embedding_bag(policy, table, ids, weights, bags, out, strew::options().include_self());
  }

  static floats in_columns(const floats& rows, std::int64_t width) {
    floats all;
    for (const float value : rows) all.insert(all.end(), to_size(width), value);
    return all;
  }
};

TEST_F(lazy_items, a_captured_bag_replays_on_other_ids_and_reports_a_bad_one) {
  for (const std::int64_t width : {1, 16}) {
    const auto table = place(in_columns({1, 10, 100}, width));
    const auto ids = place(ints{0, 1, 2, 2});
    const auto weights = place(floats{1, 2, 3, 4});
    const auto offsets = place(ints{0, 2, 4});
    const auto out = place(in_columns({0, 0}, width));
    strew::cuda::status status;
    const graph bags = capture([&] {
      add_bags(par_nosync.on(stream()).report_to(status), table.view({3, width}), ids.view(), weights.view(),
               strew::by_offsets(offsets.view()), out.view({2, width}));
    });
    replay(bags);
    EXPECT_EQ(out.read(), in_columns({21, 700}, width));
    EXPECT_TRUE(status.ok());

    assign(ids, ints{1, 0, 1 << 30, -1});
    assign(offsets, ints{0, 1, 4});
    replay(bags);
    EXPECT_EQ(out.read(), in_columns({31, 702}, width));
    EXPECT_TRUE(throws_index_error([&] { status.check(); }, 2, {"ids[2] = 1073741824", "[0, 3)"}));
  }
}

TEST_F(lazy_items, a_bad_id_is_named_before_bad_groups_and_is_kept_without_a_status) {
  const auto table = place(floats{1, 10});
  const auto ids = place(ints{0, 1, 1, 2});
  const auto weights = place(floats(4, 1));
  const auto index = place(ints{7, 0, 1, 1});
  const auto out = place(floats{0, 0});
  const auto add = [&](const auto& policy) {
    add_bags(policy, table.view(), ids.view(), weights.view(), strew::by_index(index.view()), out.view());
  };
  EXPECT_TRUE(throws_index_error([&] { add(par); }, 3, {"ids[3] = 2"}));
  EXPECT_EQ(out.read(), (floats{0, 0}));
  add(par_nosync.on(stream()));
  EXPECT_TRUE(throws_index_error([] { strew::cuda::synchronize(stream()); }, 3, {"ids[3] = 2"}));
  EXPECT_EQ(out.read(), (floats{10, 10}));
}

TEST_F(lazy_items, host_memory_is_refused_by_name) {
  if (reaches_pageable_memory()) GTEST_SKIP() << "this device reaches all host memory";
  const floats host_values(2);
  const ints host_ids(2);
  const auto values = place(host_values);
  const auto ids = place(host_ids);
  const auto out = place(floats{5, 5});
  const auto x = values.view();
  const auto i = ids.view();
  const auto bags = strew::by_size(1);
  const auto dot = [&](const auto& policy, const auto& per_group, const auto& index, const auto& other, auto&& to) {
    strew::dot(policy, strew::expanded(per_group, strew::by_index(index)), other, to);
  };
  floats host_out(2);
  for (const auto policy : {par, par_nosync}) {
    EXPECT_TRUE(refuses_host_memory("table", [&] { add_bags(policy, host_values, i, x, bags, out.view()); }));
    EXPECT_TRUE(refuses_host_memory("ids", [&] { add_bags(policy, x, host_ids, x, bags, out.view()); }));
    EXPECT_TRUE(refuses_host_memory("weights", [&] { add_bags(policy, x, i, host_values, bags, out.view()); }));
    EXPECT_TRUE(refuses_host_memory("per_group", [&] { dot(policy, host_values, i, x, out.view()); }));
    EXPECT_TRUE(refuses_host_memory("index", [&] { dot(policy, x, host_ids, x, out.view()); }));
    EXPECT_TRUE(refuses_host_memory("items_b", [&] { dot(policy, x, i, host_values, out.view()); }));
    EXPECT_TRUE(refuses_host_memory("out", [&] { dot(policy, x, i, x, host_out); }));
  }
  EXPECT_EQ(out.read(), (floats{5, 5}));
}

TEST_F(lazy_items, expanded_items_fit_the_measured_scratch_and_can_be_captured) {
  constexpr std::int64_t n = 1000;
  const auto per_group = place(floats{2, 3});
  const auto lengths = place(ints{1, n - 1});
  const auto ones = place(floats(n, 1));
  const auto out = place(floats(n));
  const auto call = [&](const auto& policy) {
    strew::dot(policy, strew::expanded(per_group.view(), strew::by_lengths(lengths.view())), ones.view(), out.view());
  };
  const std::size_t bytes = strew::cuda::scratch_bytes(call);
  EXPECT_GT(bytes, n * sizeof(std::int64_t));
  const auto block = place(std::vector<char>(bytes));
  replay(capture([&] { call(par_nosync.on(stream()).with(block.data(), bytes)); }));
  floats expected(n, 3);
  expected[0] = 2;
  EXPECT_EQ(out.read(), expected);
}

TEST_F(lazy_items, a_count_that_must_be_read_is_refused_when_measuring_or_capturing) {
  const auto per_group = place(floats{2, 3});
  const auto offsets = place(ints{0, 1, 4});
  const auto out = place(floats(2));
  const auto groups = strew::by_offsets(offsets.view());
  const auto call = [&](const auto& policy) {
    strew::reduce(policy, strew::expanded(per_group.view(), groups), groups, out.view());
  };
  EXPECT_TRUE(throws_error([&] { strew::cuda::scratch_bytes(call); }, {"number of items"}));
  capture([&] {
    EXPECT_TRUE(
        throws_cuda_error([&] { call(par_nosync.on(stream())); }, cudaErrorStreamCaptureUnsupported, "expanded"));
  });
  call(par);
  EXPECT_EQ(out.read(), (floats{2, 9}));

  assign(offsets, ints{0, -1, 4});
  const auto call_and_wait = [&] {
    call(par_nosync);
    strew::cuda::synchronize();
  };
  EXPECT_TRUE(throws_index_error(call_and_wait, 1, {"offsets[1] = -1"}));
}

TEST_F(lazy_items, weighted_scatter_needs_no_temporary) {
  constexpr std::int64_t n = 400'000, d = 128, t = 8, m = 1000;
  // Measuring reads nothing, so the arrays need only keep apart.
  const auto at = [](std::uintptr_t gibibytes) { return reinterpret_cast<float*>(gibibytes << 30); };
  const auto ids = strew::view(reinterpret_cast<const int*>(at(1)), {n});
  const std::size_t bytes = strew::cuda::scratch_bytes([&](const auto& policy) {
    strew::weighted_scatter(policy, strew::gathered(strew::view(at(2), {n, d}), ids), strew::view(at(3), {t, n}), ids,
                            strew::view(at(4), {t, m, d}));
  });
  RecordProperty("scratch_bytes", std::to_string(bytes));
  EXPECT_GT(bytes, 16U * n);
  EXPECT_LT(bytes, 40U << 20);
}

TEST_F(lazy_items, device_lambdas_and_standard_operators_transform) {
  const auto out = place(floats(2));
  dot_of_lambdas(place(ints{1, 2, 3, 4}).view({2, 2}), place(floats{5, 1, 9, 4}).view({2, 2}),
                 place(floats{2, 7, 1, 3}).view({2, 2}), out.view());
  EXPECT_EQ(out.read(), (floats{1.5, 14}));
}

struct product {
  STREW_HOST_DEVICE float operator()(float a, float b) const { return a * b; }
};

// Alignment picks the kernel, and a compiler that may fuse the product with the sum does so in only some kernels.
TEST_F(lazy_items, a_product_is_rounded_before_it_is_added_at_any_alignment) {
  constexpr std::int64_t width = 16;
  constexpr float above_one = 1 + 0x1p-12F;  // Its square is rounded to 1 + 0x1p-11.
  const auto ids = place(ints{2, 1});
  const auto offsets = place(ints{0, 2});
  for (const int shift : {0, 1}) {
    floats rows = in_columns({-1, above_one, 1}, width);
    rows.insert(rows.begin(), to_size(shift), 0);
    const auto table = place(rows);
    const auto out = place(floats(width));
    const auto looked_up = strew::gathered(strew::view(table.data() + shift, {3, width}), ids.view());
    strew::reduce(par, strew::transformed(product{}, looked_up, strew::view(table.data() + shift, {2, width})),
                  strew::by_offsets(offsets.view()), out.view({1, width}));
    EXPECT_EQ(out.read(), floats(width, 0x1p-11F)) << "shifted by " << shift;
  }
}

}  // namespace
}  // namespace strew_test
