#include <algorithm>
#include <string>

#include "program.hpp"

namespace strew::bench {
namespace {

const std::string small = "--items 3000 --groups 500" + briefly;

TEST(command_line, checks_and_times_every_case) {
  const outcome run = run_program(small + " --widths 1,5,16 --threads 3");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, "3000 items, 500 groups"));
  EXPECT_TRUE(contains(run.out, "3 threads, instruction set "));
  const std::string table = run.out.substr(run.out.find("of floor"));
  EXPECT_EQ(std::count(table.begin(), table.end(), '%'), 3 * (4 * 4 + 1)) << run.out;
}

TEST(command_line, describes_either_end_of_a_graph) {
  const temporary_file file("edges.csv", "from,to\n0,1\n2,1\n3,1\n3,0\n");
  const outcome targets = run_program("--describe --graph " + file.path());
  EXPECT_EQ(targets.status, 0);
  EXPECT_TRUE(contains(targets.out, "4 items, 4 groups, largest 3, 50.0% empty"));
  EXPECT_TRUE(contains(targets.out, "skipped line 1 as a header"));
  EXPECT_FALSE(contains(targets.out, "bandwidth"));
  EXPECT_TRUE(
      contains(run_program("--describe --group-by source --graph " + file.path()).out, "largest 2, 25.0% empty"));
}

TEST(command_line, measures_the_bandwidth) {
  const outcome run =
      run_program("--items 10 --groups 2 --operations gather --widths 1 --benchmark_min_time=0.0000001");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, " GB/s reading"));
}

TEST(command_line, keeps_the_flags_of_google_benchmark) {
  const outcome run = run_program(small + " --benchmark_filter=csr/max/16/ --benchmark_format=json");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.out.substr(0, 1), "{");
  EXPECT_TRUE(contains(run.out, "\"name\": \"csr/max/16/"));
  EXPECT_TRUE(contains(run.out, "\"floor_share\""));
  EXPECT_FALSE(contains(run.out, "csr/sum"));
  EXPECT_EQ(run_program(small + " --benchmark_filter=nothing").status, 1);
}

TEST(command_line, helps_with_both_sets_of_flags) {
  const outcome run = run_program("--help");
  EXPECT_EQ(run.status, 0);
  EXPECT_TRUE(contains(run.out, "--graph FILE"));
  EXPECT_TRUE(contains(run.out, "--benchmark_filter"));
}

TEST(command_line, fails_with_the_cause) {
  const temporary_file file("broken.txt", "0 1\n1 x\n");
  const outcome broken = run_program("--graph " + file.path());
  EXPECT_EQ(broken.status, 1);
  EXPECT_TRUE(contains(broken.err, "strew-bench: " + file.path() + ":2: 'x' is not an id"));

  const outcome misspelt = run_program("--thread 2");
  EXPECT_EQ(misspelt.status, 2);
  EXPECT_TRUE(contains(misspelt.err, "unknown option '--thread'"));

  for (const char* flags : {"--items 9000000000000000000", "--items 9 --groups 9 --widths 9000000000000000000"}) {
    const outcome huge = run_program(flags);
    EXPECT_EQ(huge.status, 1);
    EXPECT_TRUE(contains(huge.err, "GB of memory, and this machine has"));
  }
}

}  // namespace
}  // namespace strew::bench
