// strew::mpi under CUDA policies, on 2 ranks or more. Every rank runs every test, and no test may return early.

#include "mpi/cuda_call.cuh"
//
#include <cstdio>
#include <cstdlib>

#include "cuda/counting_allocator.cuh"

namespace strew_test {
namespace {

using strew::cuda::par;
using strew::cuda::par_nosync;

// The last rank makes the mistakes.
class mpi_on_devices : public device_test {
 protected:
  void SetUp() override { transport = {}; }

  // Nothing is left over to confuse the next call.
  void TearDown() override {
    device_test::TearDown();
    transport = {};
    device_call next;
    next.with_random_items();
    EXPECT_EQ(next(par), next.expected());
  }

  // Calls test(is_direct) for each route of the states, and checks that they took it.
  template <class Test>
  static void on_each_route(const Test& test) {
    for (const bool is_direct : {false, true}) {
      if (is_direct && !can_claim_cuda_support()) continue;
      SCOPED_TRACE(is_direct ? "on the device" : "through the host");
      transport = {is_direct};
      test(is_direct);
      EXPECT_GT(is_direct ? transport.device_buffers : transport.host_buffers, 0);
      EXPECT_EQ(is_direct ? transport.host_buffers : transport.device_buffers, 0);
    }
  }

  device_call c = device_call().with_random_items();
  const int last = rank_count - 1;
  const bool is_culprit = own_rank == last;
  const std::string culprit = "strew: rank " + std::to_string(last) + ": ";
};

TEST_F(mpi_on_devices, all_reduce_gives_every_rank_the_result_of_one_call) {
  on_each_route([&](bool is_direct) {
    for (const std::int64_t m : {0, 1, 20}) {
      device_call call{m % 3 + 1, m, m / 2 + 1};
      call.with_random_items(m == 1 ? int{is_direct} : -1);
      EXPECT_EQ(call(m == 1 ? par : par_nosync), call.expected()) << m << " groups";
    }
    EXPECT_EQ(transport.pooled_buffers, 0);
  });
}

TEST_F(mpi_on_devices, reduce_scatter_gives_each_rank_its_range) {
  on_each_route([&](bool /*is_direct*/) {
    for (const auto range : {strew::mpi::own_groups(MPI_COMM_WORLD, 7), {0, is_culprit ? 7 : 0}}) {
      device_call call{2, 7, 3, range, true};
      call.with_random_items();
      EXPECT_EQ(call(par), call.expected());
    }
  });
}

// A large state of which kernels touch one word, so that a full round is little work.
struct padded_sum {
  int total;
  int padding[1023];

  __device__ static int combine(const padded_sum& a, const padded_sum& b) { return a.total + b.total; }
  __device__ void operator=(int combined) { total = combined; }
};

// This drives the exchange alone, since a whole call of its size takes seconds in a simulator.
TEST_F(mpi_on_devices, states_move_in_rounds_of_a_bounded_size) {
  namespace mpi = strew::detail::mpi;
  longs bounds;
  for (int r = 0; r < rank_count; ++r) bounds.push_back(r);
  bounds.push_back(last + mpi::round_bytes / rank_count / std::int64_t{sizeof(padded_sum)} + 2);
  std::vector<padded_sum> own(to_size(bounds.back()));
  for (std::size_t k = 0; k < own.size(); ++k) own[k].total = static_cast<int>(k) + 1;

  on_each_route([&](bool is_direct) {
    const auto states = place(own);
    const auto policy = par.on(stream());
    mpi::ranks all(MPI_COMM_WORLD);
    mpi::with_workspace(all, policy, {}, [&](auto& space) {
      using exchange = mpi::exchange<padded_sum, std::decay_t<decltype(space)>>;
      const exchange dry_run(all, bounds.data(), space, is_direct);
      space.start();
      exchange traffic(all, bounds.data(), space, is_direct);
      traffic.merge_own(states.data(), padded_sum{});
      traffic.share_own(states.data());
    });
    int wrong = 0;
    int k = 0;
    for (const padded_sum& state : states.read()) wrong += state.total != ++k * rank_count;
    EXPECT_EQ(wrong, 0);
    EXPECT_EQ(transport.rounds, 2);
    EXPECT_LE(transport.largest_buffer, to_size(mpi::round_bytes));
  });
}

TEST_F(mpi_on_devices, the_bits_depend_on_neither_the_rank_nor_the_route) {
  for (floats& own : c.values) {
    for (float& value : own) value = 1 / (value + 2);
  }
  floats first = c(par).sums;
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_FLOAT, 0, MPI_COMM_WORLD);
  on_each_route([&](bool /*is_direct*/) { EXPECT_EQ(c(par_nosync).sums, first); });
}

TEST_F(mpi_on_devices, one_rank_keeps_all_from_passing_device_pointers) {
  transport.claims_cuda_support = !is_culprit;
  EXPECT_EQ(c(par), c.expected());

  transport.claims_cuda_support = true;
  if (is_culprit) setenv("STREW_MPI_CUDA_AWARE", "0", 1);
  EXPECT_EQ(c(par), c.expected());
  unsetenv("STREW_MPI_CUDA_AWARE");
  EXPECT_EQ(transport.device_buffers, 0);
}

TEST_F(mpi_on_devices, scratch_bytes_tells_the_size_of_a_buffer) {
  c.scatters = true;
  c.range = strew::mpi::own_groups(MPI_COMM_WORLD, c.m);
  on_each_route([&](bool /*is_direct*/) {
    const auto call = c.prepare();
    const std::size_t bytes = strew::cuda::scratch_bytes([&](const auto& policy) { call(policy, false); });
    EXPECT_EQ(transport.rounds, 0);
    const auto scratch = place(std::vector<char>(bytes + 1));
    const auto with_bytes = [&](std::size_t size) { c(par.with(scratch.data() + 1, size)); };
    EXPECT_TRUE(throws_cuda_error([&] { with_bytes(bytes - is_culprit); }, cudaErrorMemoryAllocation,
                                  culprit + "the call needs"));
    with_bytes(bytes);
    EXPECT_EQ(c.got, c.expected());
  });
}

TEST_F(mpi_on_devices, all_ranks_must_measure_or_none) {
  const auto call = c.prepare();
  const auto measure = [&] { strew::cuda::scratch_bytes([&](const auto& policy) { call(policy, false); }); };
  EXPECT_TRUE(throws_error([&] { is_culprit ? measure() : call(par, false); }, {culprit, "scratch_bytes"}));
}

TEST_F(mpi_on_devices, an_allocator_gives_one_block_or_stops_all_ranks) {
  ledger books;
  const auto policy = par_nosync.with(counting_allocator{&books});
  EXPECT_EQ(c(policy), c.expected());
  EXPECT_EQ(books.blocks, 1);
  books.is_exhausted = is_culprit;
  EXPECT_THROW(c(policy), std::bad_alloc);
  EXPECT_EQ(books.in_use, 0U);
}

TEST_F(mpi_on_devices, a_capture_is_refused_and_left_intact) {
  const auto call = c.prepare();
  const auto refused = [&] {
    EXPECT_TRUE(throws_cuda_error([&] { call(par_nosync.on(stream()), false); }, cudaErrorStreamCaptureUnsupported,
                                  culprit + "the stream is being captured: strew::mpi"));
  };
  is_culprit ? static_cast<void>(capture(refused)) : refused();
}

TEST_F(mpi_on_devices, any_copy_may_fail) {
  on_each_route([&](bool /*is_direct*/) {
    const auto call = c.prepare();
    transport.copies = 0;
    call(par_nosync, false);
    int copies = transport.copies;
    MPI_Bcast(&copies, 1, MPI_INT, last, MPI_COMM_WORLD);
    EXPECT_GT(copies, 2 * rank_count);
    for (int copy = 0; copy < copies; ++copy) {
      transport.failing_copy = is_culprit ? transport.copies + copy : -1;
      EXPECT_TRUE(throws_cuda_error([&] { call(par_nosync, false); }, cudaErrorECCUncorrectable, culprit)) << copy;
    }
  });
}

TEST_F(mpi_on_devices, under_par_bad_input_throws_on_all_ranks) {
  c.ids.back()[1] = 7;
  EXPECT_TRUE(throws_index_error([&] { c(par); }, 1, {culprit, "index[1] = 7"}));
  c.options = c.options.skip_out_of_range();
  EXPECT_EQ(c(par), c.expected());
  if (is_culprit) c.options = c.options.include_self();
  EXPECT_TRUE(throws_error([&] { c(par_nosync); }, {culprit, "include_self()"}));
}

TEST_F(mpi_on_devices, under_par_nosync_a_bad_id_is_skipped_and_its_rank_keeps_the_fault) {
  c.ids.back()[1] = 7;
  EXPECT_EQ(c(par_nosync), c.expected());
  if (is_culprit) EXPECT_TRUE(throws_index_error([] { strew::cuda::synchronize(); }, 1, {"index[1] = 7"}));

  // If the next call over ranks is the first to see it, all of them throw.
  c(par_nosync);
  EXPECT_TRUE(throws_index_error([&] { c(par_nosync); }, 1, {culprit + "an earlier call's"}));
}

TEST_F(mpi_on_devices, under_par_nosync_ids_out_of_order_lose_the_items_of_their_rank) {
  c.is_sorted = true;
  for (ints& own : c.ids) std::sort(own.begin(), own.end());
  c.ids.back().back() = 0;
  c.ids.back().front() = 1;
  strew::cuda::status status;
  EXPECT_EQ(c(par_nosync.report_to(status)), c.expected(last));
  EXPECT_EQ(status.ok(), !is_culprit);
}

// Each rank's own count fits. unchecked() vouches only for the ids.
TEST_F(mpi_on_devices, a_result_over_all_ranks_must_fit) {
  const auto n = to_size(255 / rank_count + 1);
  c.ids.assign(to_size(rank_count), ints(n));
  c.values.assign(to_size(rank_count), floats(n, 1));
  c.options = c.options.unchecked();
  const std::string total = std::to_string(n * to_size(rank_count));
  EXPECT_TRUE(throws_error([&] { c(par); }, {"rank 0:", total}));
  c(par_nosync);
  EXPECT_TRUE(throws_error([] { strew::cuda::synchronize(); }, {total}));
}

}  // namespace
}  // namespace strew_test

int main(int argc, char** argv) {
  if (const std::string reason = strew_test::backends()[0]->unavailable(); !reason.empty()) {
    return std::puts(reason.c_str()) < 0;
  }
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &strew_test::own_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &strew_test::rank_count);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
