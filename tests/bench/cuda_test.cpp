#include <string>

#include "program.hpp"

namespace strew::bench {
namespace {

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(on_cuda, checks_and_times_every_case_and_peer) {
  const outcome run = run_program("--device cuda --items 3000 --groups 900 --widths 1,12" + briefly);
  if (contains(run.err, "looking for a CUDA device failed")) GTEST_SKIP() << run.err;
  ASSERT_EQ(run.status, 0) << run.err;
  const auto summary = run.out.find("the fastest");
  EXPECT_EQ(occurrences(run.out.substr(0, summary), "x\n"), 2 * (5 * 4 + 1)) << run.out;
  EXPECT_EQ(occurrences(run.out.substr(summary), " then "), 2 * 4) << run.out;
  EXPECT_EQ(occurrences(run.out, "atomicAdd, "), 2 * 3);
  EXPECT_EQ(occurrences(run.out, "per_output, "), 2 * 2);
  EXPECT_EQ(occurrences(run.out, "CUB, "), 1);
  EXPECT_EQ(occurrences(run.out, "Thrust, "), 1);
#ifdef STREW_BENCH_HAS_CUSPARSE
  EXPECT_EQ(occurrences(run.out, "cuSPARSE, "), 2 * 3);
#endif
  EXPECT_TRUE(contains(run.out, "in geometric mean"));
}

TEST(on_cuda, checks_every_kernel_of_this_build) {
  const outcome run = run_program("--device cuda --items 700 --groups 90 --skew hub --widths 6" + every_case + briefly);
  if (contains(run.err, "looking for a CUDA device failed")) GTEST_SKIP() << run.err;
  ASSERT_EQ(run.status, 0) << run.err;
  for (const char* op : {"\nweighted_bag ", "\ncsr_backward ", "\nsoftmax_backward ", "\ntables_rowwise "})
    EXPECT_TRUE(contains(run.out, op));
}

}  // namespace
}  // namespace strew::bench
