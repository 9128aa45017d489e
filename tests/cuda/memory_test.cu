// Where scratch comes from, and memory that is missing or out of reach.

#include <algorithm>
#include <memory>
#include <new>

#include "cuda/counting_allocator.cuh"
#include "cuda/device_test.cuh"

namespace strew_test {
namespace {

using strew::cuda::par;
using strew::cuda::par_nosync;

class memory : public device_test {
 protected:
  static constexpr std::int64_t n = 6000;
  static constexpr std::int64_t width = 64;

  void SetUp() override {
    device_test::SetUp();
    if (IsSkipped()) return;
    ints cycle(n);
    for (std::size_t i = 0; i < cycle.size(); ++i) cycle[i] = static_cast<int>(i % 3);
    items.emplace(device(), floats(n * width, 1));
    ids.emplace(device(), cycle);
    out.emplace(device(), before);
  }

  template <class Policy>
  void add(const Policy& policy) const {
    strew::scatter(policy, items->view({n, width}), ids->view(), out->view({3, width}), adding);
  }

  const strew::options adding = strew::options().include_self();
  const floats before = floats(3 * width, 7);
  const floats after = floats(3 * width, 7 + n / 3);
  std::optional<buffer<float>> items;
  std::optional<buffer<int>> ids;
  std::optional<buffer<float>> out;
};

TEST_F(memory, a_buffer_of_the_measured_size_serves_and_a_smaller_one_is_refused) {
  const std::size_t bytes = strew::cuda::scratch_bytes([&](const auto& policy) { add(policy); });
  EXPECT_LT(bytes, n * width * sizeof(float) / 4);

  const auto block = place(std::vector<char>(bytes + 1));
  char* odd = block.data() + 1;
  EXPECT_TRUE(
      throws_cuda_error([&] { add(par.with(odd, bytes - 1)); }, cudaErrorMemoryAllocation, std::to_string(bytes)));
  EXPECT_EQ(out->read(), before);
  add(par_nosync.with(odd, bytes).on(stream()));
  wait();
  EXPECT_EQ(out->read(), after);
}

TEST_F(memory, a_block_gives_no_more_than_was_measured) {
  strew::detail::gpu::arena measure;
  measure.take<float>(64);
  std::vector<char> block(measure.bytes());
  strew::detail::gpu::arena real(block.data(), block.size());
  EXPECT_NE(real.take<float>(64), nullptr);
  EXPECT_THROW(real.take<float>(1), strew::error);
}

TEST_F(memory, measuring_takes_the_largest_call_and_reads_nothing) {
  float nowhere[2];
  int no_ids = 0;
  const auto measure = [&](std::initializer_list<std::int64_t> sizes) {
    return strew::cuda::scratch_bytes([&](const auto& policy) {
      for (const std::int64_t size : sizes) {
        const auto plan = strew::make_plan(policy, strew::by_index(strew::view(&no_ids, {size}, {0}), 1));
        strew::reduce(policy, strew::view(&nowhere[0], {size}, {0}), plan, strew::view(&nowhere[1], {1}));
      }
    });
  };
  EXPECT_GT(measure({100'000}), measure({10}));
  EXPECT_EQ(measure({10, 100'000, 10}), measure({100'000}));
  const auto counts = [&](const auto& policy) { strew::group_count(policy, ids->view()); };
  EXPECT_TRUE(throws_error([&] { strew::cuda::scratch_bytes(counts); }, {"number of groups"}));
}

TEST_F(memory, an_allocator_lends_one_block_and_gets_it_back) {
  ledger books;
  add(par.with(counting_allocator{&books}));
  EXPECT_EQ(out->read(), after);
  EXPECT_EQ(books.blocks, 1);
  EXPECT_GT(books.peak, 0U);

  const auto too_few_groups = out->view({2, width});
  EXPECT_THROW(
      strew::scatter(par.with(counting_allocator{&books}), items->view({n, width}), ids->view(), too_few_groups),
      strew::index_error);
  EXPECT_EQ(books.in_use, 0U);
}

struct stream_allocator {
  using value_type = char;
  cudaStream_t stream;

  char* allocate(std::size_t bytes) const {
    char* block = nullptr;
    require(cudaMallocAsync(&block, bytes, stream));
    return block;
  }
  void deallocate(char* block, std::size_t /*bytes*/) const { cudaFreeAsync(block, stream); }
};

TEST_F(memory, a_stream_ordered_allocator_can_be_captured) {
  const graph adds = capture([&] { add(par_nosync.on(stream()).with(stream_allocator{stream()})); });
  for (int round = 0; round < 2; ++round) {
    assign(*out, before);
    replay(adds);
    EXPECT_EQ(out->read(), after);
  }
}

TEST_F(memory, tests_can_give_each_array_of_scratch_its_exact_size) {
  static std::vector<std::size_t> sizes;
  auto policy = par;
  strew::detail::access::writable(policy).config.allocate_array = [](std::size_t bytes) {
    return cuda_backend::allocate_array(sizes.emplace_back(bytes));
  };
  sizes.clear();
  add(policy);
  cuda_backend::free_arrays();
  EXPECT_EQ(out->read(), after);
  EXPECT_EQ(std::count(sizes.begin(), sizes.end(), n * sizeof(std::uint32_t)), 4);  // The sort's keys and positions
}

// With such a plan, one launch checks the ids and clears the counters of wide rows. The dry run has two.
TEST_F(memory, a_bag_by_a_plan_takes_no_more_than_was_measured) {
  constexpr std::int64_t size = 500;
  constexpr std::int64_t wide = 16384;
  const auto zeros = place(ints(size, 0));
  const auto table = place(floats(wide, 1));
  const auto sums = place(floats(wide, 7));
  const auto plan = strew::make_plan(par, strew::by_sorted_index(zeros.view(), 1));
  const auto bag = [&](const auto& policy) {
    strew::embedding_bag(policy, table.view({1, wide}), zeros.view(), plan, sums.view({1, wide}));
  };

  static strew::detail::gpu::arena taken;
  auto policy = par;
  strew::detail::access::writable(policy).config.allocate_array = [](std::size_t bytes) {
    taken.take<char>(static_cast<std::int64_t>(bytes));
    return cuda_backend::allocate_array(bytes);
  };
  taken = {};
  bag(policy);
  cuda_backend::free_arrays();
  EXPECT_LE(taken.bytes(), strew::cuda::scratch_bytes(bag));
  EXPECT_EQ(sums.read(), floats(wide, size));
}

TEST_F(memory, a_lack_of_memory_leaves_out_and_the_context_alone) {
  ledger books;
  books.is_exhausted = true;
  EXPECT_THROW(add(par.with(counting_allocator{&books})), std::bad_alloc);

  // The path of so many items, which are all one element, would take a terabyte.
  constexpr std::int64_t size = std::int64_t{1} << 42;
  const auto endless = strew::view(items->data(), {size}, {0});
  for (const auto policy : {par, par_nosync}) {
    EXPECT_TRUE(throws_cuda_error([&] { strew::reduce(policy, endless, strew::by_size(size), out->view({1}), adding); },
                                  cudaErrorMemoryAllocation, "bytes of device memory"));
    EXPECT_TRUE(throws_cuda_error([&] { strew::make_plan(policy, strew::by_size(size, 1)); }, cudaErrorMemoryAllocation,
                                  "bytes of device memory"));
  }
  EXPECT_EQ(out->read(), before);
  add(par);
  EXPECT_EQ(out->read(), after);
}

TEST_F(memory, too_many_unsorted_ids_are_refused) {
  constexpr std::int64_t size = std::int64_t{1} << 32;
  const auto index = strew::view(ids->data(), {size}, {0});
  EXPECT_TRUE(throws_error([&] { strew::make_plan(par, strew::by_index(index, 1)); }, {"4294967296", "2^32"}));
}

TEST_F(memory, host_memory_is_refused_by_name) {
  if (reaches_pageable_memory()) GTEST_SKIP() << "this device reaches all host memory";
  floats values(3);
  ints index(3);
  const auto x = items->view({3});
  const auto i = ids->view({3});
  const auto y = out->view({3});
  for (const auto policy : {par, par_nosync}) {
    EXPECT_TRUE(refuses_host_memory("items", [&] { strew::scatter(policy, values, i, y, adding); }));
    EXPECT_TRUE(refuses_host_memory("index", [&] { strew::scatter(policy, x, index, y, adding); }));
    EXPECT_TRUE(refuses_host_memory("out", [&] { strew::scatter(policy, x, i, values, adding); }));
    EXPECT_TRUE(refuses_host_memory("per_group", [&] { strew::gather_coo(policy, values, i, y); }));
    EXPECT_TRUE(refuses_host_memory("index", [&] { strew::group_count(policy, index); }));
    EXPECT_TRUE(refuses_host_memory("starts", [&] { strew::make_plan(policy, strew::by_starts(index)); }));
    EXPECT_TRUE(refuses_host_memory("out", [&] { strew::offsets_from_lengths(policy, ids->view({2}), index); }));
    EXPECT_TRUE(refuses_host_memory("scratch", [&] { add(policy.with(std::allocator<char>())); }));
  }
  EXPECT_EQ(out->read(), before);
}

TEST_F(memory, managed_and_pinned_memory_serve) {
  float* managed = nullptr;
  float* pinned = nullptr;
  require(cudaMallocManaged(&managed, 3 * sizeof(float)));
  require(cudaMallocHost(&pinned, sizeof(float)));
  std::fill_n(managed, 3, 2.0F);
  strew::reduce(par, strew::view(managed, {3}), strew::by_size(3), strew::view(pinned, {1}));
  EXPECT_EQ(*pinned, 6);
  require(cudaFree(managed));
  require(cudaFreeHost(pinned));
}

}  // namespace
}  // namespace strew_test
