// Every rank runs every test, and makes up all ranks' items, of which it passes its own. No test may return early.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory_resource>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "strew/mpi.hpp"
#include "support/assertions.hpp"
#include "support/random.hpp"

namespace strew_test {
namespace {

using std::int64_t;
using floats = std::vector<float>;
using longs = std::vector<int64_t>;

int own_rank = 0;
int rank_count = 0;

// A sum that throws in one of its members, on the rank that is told to.
struct fragile_sum {
  enum member { nowhere, in_lift, in_combine, in_finish } fails = nowhere;

  float pass(member here, float value) const { return here == fails ? throw std::domain_error("broken") : value; }
  static float identity() { return 0; }
  float lift(float value, int64_t /*position*/) const { return pass(in_lift, value); }
  float combine(float a, float b) const { return pass(in_combine, a + b); }
  float finish(float total, int64_t /*count*/) const { return pass(in_finish, total); }
};

// Fails one request, and counts them.
class scarce_memory : public std::pmr::memory_resource {
 public:
  int requests = 0;
  int failing_request = -1;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    if (requests++ == failing_request) throw std::bad_alloc();
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

// Items are [batches, n, d], and outputs [batches, rows, d].
struct call {
  int64_t batches = 1, d = 1, rows = 2;
  bool scatters = false;
  floats values = {1, 2};
  longs ids = {0, 1};
  strew::options options = strew::options().dim(1);
  fragile_sum sum;
  scarce_memory memory;
  MPI_Comm comm = MPI_COMM_WORLD;

  floats sums, maxima;
  longs positions, counts;

  void operator()() {
    sums = maxima = floats(to_size(batches * rows * d), 99);
    positions = longs(sums.size(), 99);
    counts = longs(to_size(batches * rows), 99);
    const auto policy = strew::par.with(std::pmr::polymorphic_allocator<char>(&memory));
    const auto items = strew::view(values, {batches, length(values) / (batches * d), d});
    const auto out =
        strew::outputs(strew::view(counts, {batches, rows}), strew::view(sums, {batches, rows, d}),
                       strew::view(maxima, {batches, rows, d}), strew::view(positions, {batches, rows, d}));
    const auto reducer = strew::fuse(strew::count{}, sum, strew::argmax{});
    if (scatters) return strew::mpi::reduce_scatter(comm, policy, items, strew::by_index(ids), out, reducer, options);
    strew::mpi::all_reduce(comm, policy, items, strew::by_index(ids), out, reducer, options);
  }
};

// Reduces random items, of which `idle` has none, and checks the groups in `range` against a plain loop.
void check_range(call& c, int64_t m, strew::mpi::group_range range, int idle) {
  random_source random("ranks");
  c.rows = range.size();
  const auto size = to_size(c.batches * m * c.d);
  floats sums(size);
  floats maxima(size);
  longs positions(size, -1);
  longs counts(to_size(m));
  int64_t position = 0;
  for (int rank = 0; rank < rank_count; ++rank) {
    const int64_t n = rank == idle || m == 0 ? 0 : random.between(5, 30);
    longs ids(to_size(n));
    floats values(to_size(c.batches * n * c.d));
    for (int64_t& id : ids) ++counts[to_size(id = random.chance(0.2) ? m - 1 : random.between(0, m - 1))];
    for (int64_t k = 0; k < length(values); ++k) {
      const float value = values[to_size(k)] = static_cast<float>(random.between(-4, -1));
      const int64_t item = k / c.d % n;
      const auto e = to_size((k / c.d / n * m + ids[to_size(item)]) * c.d + k % c.d);
      sums[e] += value;
      if (positions[e] >= 0 && value <= maxima[e]) continue;
      maxima[e] = value;
      positions[e] = position + item;
    }
    position += n;
    if (rank == own_rank) std::tie(c.ids, c.values) = std::tie(ids, values);
  }
  c();

  int64_t wrong = 0;
  for (int64_t k = 0; k < length(c.sums); ++k) {
    const int64_t group = range.first + k / c.d % c.rows;
    const auto e = to_size((k / c.d / c.rows * m + group) * c.d + k % c.d);
    wrong += c.sums[to_size(k)] != sums[e] || c.maxima[to_size(k)] != maxima[e] ||
             c.positions[to_size(k)] != (positions[e] < 0 ? position : positions[e]) ||
             c.counts[to_size(k / c.d)] != counts[to_size(group)];
  }
  EXPECT_EQ(wrong, 0) << m << " groups of " << c.batches << " x " << c.d << ", with rank " << idle << " idle";
}

TEST(mpi, all_reduce_gives_every_rank_the_result_of_one_call) {
  for (const int64_t m : {0, 1, 2, 20}) {
    call c;
    c.batches = m % 3 + 1;
    c.d = m / 2 + 1;
    for (const int idle : {-1, static_cast<int>(m) % rank_count}) check_range(c, m, {0, m}, idle);
  }
}

TEST(mpi, reduce_scatter_gives_each_rank_its_range) {
  call c;
  c.scatters = true;
  c.batches = 2;
  c.d = 3;
  for (const int64_t m : {1, 7}) check_range(c, m, strew::mpi::own_groups(MPI_COMM_WORLD, m), 0);
  check_range(c, 7, {0, own_rank == rank_count - 1 ? 7 : 0}, -1);
  check_range(c, 7, own_rank == 0 ? strew::mpi::group_range{0, 7} : strew::mpi::group_range{7, 7}, -1);
}

TEST(mpi, states_move_in_several_rounds) {
  constexpr int64_t state_bytes = 40;  // Or more
  call c;
  c.d = 1000;
  const int64_t m = strew::detail::mpi::round_bytes / state_bytes / c.d + 2;
  check_range(c, m, {0, m}, -1);
  c.scatters = true;
  check_range(c, m, {0, own_rank == rank_count - 1 ? m : 0}, -1);
}

TEST(mpi, own_groups_are_even_shares_in_the_order_of_the_ranks) {
  const std::vector<longs> bounds{{0, 5}, {0, 3, 5}, {0, 2, 4, 5}};
  const auto own = strew::mpi::own_groups(MPI_COMM_WORLD, 5);
  EXPECT_EQ(own.first, bounds.at(to_size(rank_count - 1)).at(to_size(own_rank)));
  EXPECT_EQ(own.last, bounds.at(to_size(rank_count - 1)).at(to_size(own_rank + 1)));
  EXPECT_TRUE(throws_shape_error([] { strew::mpi::own_groups(MPI_COMM_WORLD, -1); }, {"-1"}));
}

// Each group has the same three terms, in another order. Only adding the first two ranks first gives this.
TEST(mpi, ranks_are_merged_in_order) {
  const std::vector<floats> terms{{1e8F, 1, -1e8F}, {-1e8F, 1e8F, 1}, {1, -1e8F, 1e8F}};
  const std::vector<floats> totals{terms[0], {0, 1e8F, -1e8F}, {1, 0, 0}};
  call c;
  c.rows = 3;
  c.ids = {0, 1, 2};
  c.values = terms.at(to_size(own_rank));
  c();
  EXPECT_EQ(c.sums, totals.at(to_size(rank_count - 1)));
}

// There are more rows here than one machine has ranks.
TEST(mpi, a_sum_stays_accurate_over_any_number_of_ranks) {
  constexpr int64_t ranks = 1'000'003;
  floats states(ranks, 0.1F);
  strew::detail::mpi::merge_pairwise(states.data(), ranks, 1, 1, fragile_sum{});
  EXPECT_NEAR(states[0], 0.1 * ranks, 1e-6 * 0.1 * ranks);
}

TEST(mpi, a_communicator_may_hold_some_of_the_ranks) {
  call c;
  MPI_Comm_split(MPI_COMM_WORLD, own_rank % 2, 0, &c.comm);
  c();
  const int64_t members = (rank_count + 1 - own_rank % 2) / 2;
  EXPECT_EQ(c.counts, longs(2, members));
  MPI_Comm_free(&c.comm);
  EXPECT_TRUE(throws_error(std::ref(c), {"MPI_COMM_NULL"}));
}

// The last rank makes the mistake.
class mpi_errors : public testing::Test {
 protected:
  template <class Mistake>
  std::function<void()> with(Mistake mistake) const {
    return [=, is_culprit = own_rank == rank_count - 1] {
      call c;
      if (is_culprit) mistake(c);
      c();
    };
  }

  // Nothing is left over to confuse the next call.
  void TearDown() override {
    call c;
    c();
    EXPECT_EQ(c.counts, longs(2, rank_count));
  }

  const std::string culprit = "strew: rank " + std::to_string(rank_count - 1) + ":";
};

TEST_F(mpi_errors, bad_input_on_one_rank_throws_on_all) {
  EXPECT_TRUE(throws_index_error(with([](call& c) { c.ids[1] = 7; }), 1, {culprit, "7"}));
  EXPECT_TRUE(throws_shape_error(with([](call& c) { c.ids.pop_back(); }), {culprit, "entries"}));
  EXPECT_TRUE(throws_shape_error(with([](call& c) { c.options = c.options.dim(3); }), {culprit, "dim is 3"}));
  EXPECT_TRUE(throws_error(with([](call& c) { c.options = c.options.include_self(); }), {culprit, "include_self()"}));
}

TEST_F(mpi_errors, the_lowest_rank_that_fails_is_named) {
  call c;
  c.ids[own_rank == 0 ? 1 : 0] = -1;
  EXPECT_TRUE(throws_index_error(std::ref(c), 1, {"rank 0:"}));
}

TEST_F(mpi_errors, a_result_over_all_ranks_must_fit) {
  const longs ids(static_cast<std::size_t>(255 / rank_count + 1));
  std::vector<std::uint8_t> counts(1);
  const auto count = [&] {
    strew::mpi::all_reduce(MPI_COMM_WORLD, strew::seq, ids, strew::by_index(ids), counts, strew::count{});
  };
  EXPECT_TRUE(throws_error(count, {"out", std::to_string(length(ids) * rank_count)}));
}

TEST_F(mpi_errors, ranks_must_agree_on_the_call) {
  if (rank_count == 1) return;
  EXPECT_TRUE(throws_shape_error(with([](call& c) { c.rows = 3; }), {culprit, "[1, 3, 1]", "[1, 2, 1]"}));
  EXPECT_TRUE(throws_shape_error(with([](call& c) { c.d = 2; }), {culprit, "[1, 2, 2]", "[1, 2, 1]"}));
  EXPECT_TRUE(throws_error(with([](call& c) { c.scatters = true; }), {culprit, "reduce_scatter"}));
}

TEST_F(mpi_errors, a_reducer_may_throw_at_any_stage) {
  for (const auto member : {fragile_sum::in_lift, fragile_sum::in_combine, fragile_sum::in_finish}) {
    const auto mistake = [=](call& c) { c.sum.fails = member; };
    EXPECT_TRUE(throws_error(with(mistake), {culprit, "broken"}));
  }
  // Without items, the first combine is that of the merge.
  call c;
  c.rows = 3;
  c.values = {};
  c.ids = {};
  if (own_rank == rank_count - 1) c.sum.fails = fragile_sum::in_combine;
  EXPECT_TRUE(throws_error(std::ref(c), {culprit, "broken"}));
}

TEST_F(mpi_errors, any_allocation_may_fail) {
  constexpr int64_t rows = 20'000;  // Their states do not fit on the stack.
  call counted;
  counted.rows = rows;
  counted();
  MPI_Bcast(&counted.memory.requests, 1, MPI_INT, rank_count - 1, MPI_COMM_WORLD);
  EXPECT_GT(counted.memory.requests, 2);
  for (int request = 0; request < counted.memory.requests; ++request) {
    std::string message;
    try {
      call c;
      c.rows = rows;
      if (own_rank == rank_count - 1) c.memory.failing_request = request;
      c();
    } catch (const std::bad_alloc& error) {
      message = error.what();
    }
    EXPECT_EQ(message, culprit + " out of memory");
  }
}

}  // namespace
}  // namespace strew_test

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &strew_test::own_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &strew_test::rank_count);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
