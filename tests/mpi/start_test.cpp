// The ways to start MPI, and the threads that each allows. Each test must run in a process of its own.

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "strew/mpi.hpp"
#include "support/assertions.hpp"

namespace strew_test {
namespace {

// Checks a sum that is large enough to share, and tells whether it asked for threads. 0 leaves their number open.
bool asks_for_threads(MPI_Comm comm, int threads) {
  constexpr std::int64_t n = 1 << 20;
  bool has_asked = false;
  const auto executor = [&](std::int64_t count, const auto& task) {
    has_asked = true;
    for (std::int64_t k = 0; k < count; ++k) task(k);
  };
  const auto policy = strew::par.on(executor);
  const std::vector<float> ones(n, 1);
  std::vector<float> out(2);
  strew::mpi::all_reduce(comm, threads > 0 ? policy.threads(threads) : policy, ones, strew::by_size(n / 2), out);
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  EXPECT_EQ(out, std::vector<float>(2, static_cast<float>(n * ranks) / 2));
  return has_asked;
}

bool refuses_the_world() {
  return throws_error([] { strew::mpi::own_groups(MPI_COMM_WORLD, 1); }, {"MPI_Init"});
}

TEST(mpi_start, plain_init_allows_no_threads) {
  EXPECT_TRUE(refuses_the_world());
  MPI_Init(nullptr, nullptr);
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);  // An implementation may give more than it was asked for.
  EXPECT_EQ(asks_for_threads(MPI_COMM_WORLD, 2), level != MPI_THREAD_SINGLE);
  EXPECT_TRUE(!asks_for_threads(MPI_COMM_WORLD, 0) || level != MPI_THREAD_SINGLE);
  MPI_Finalize();
  EXPECT_TRUE(refuses_the_world());
}

TEST(mpi_start, funneled_init_allows_threads) {
  int level = MPI_THREAD_SINGLE;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  EXPECT_EQ(asks_for_threads(MPI_COMM_WORLD, 2), level != MPI_THREAD_SINGLE);
  MPI_Finalize();
}

#if MPI_VERSION >= 4
TEST(mpi_start, session_works_and_has_threads_only_where_they_are_stated) {
  MPI_Info info = MPI_INFO_NULL;
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group everyone = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, "thread_level", "MPI_THREAD_FUNNELED");
  MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Info_free(&info);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone);
  MPI_Comm_create_from_group(everyone, "strew.start_test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);

  EXPECT_FALSE(asks_for_threads(comm, 0));
  EXPECT_TRUE(asks_for_threads(comm, 2));
  EXPECT_TRUE(refuses_the_world());

  MPI_Comm_free(&comm);
  MPI_Group_free(&everyone);
  MPI_Session_finalize(&session);
}
#endif

}  // namespace
}  // namespace strew_test
