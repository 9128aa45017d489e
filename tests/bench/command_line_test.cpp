#include <algorithm>
#include <set>
#include <string>

#include "program.hpp"
#include "tool/operations.hpp"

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

TEST(command_line, checks_every_kernel_of_this_build) {
  const outcome run = run_program(small + " --skew hub --widths 1,19 --threads 2" + every_case);
  EXPECT_EQ(run.status, 0) << run.err;
  std::set<verb> untimed{verb::reduce, verb::gather, verb::bag};
#ifdef STREW_BENCH_HAS_EVERY_VERB
  for (const operation_facts& op : all_operations) untimed.insert(op.does);
  EXPECT_TRUE(contains(run.out, "\norder_free_csr ")) << run.out;
#endif
  for (const operation_facts& op : all_operations) {
    if (contains(run.out, "\n" + std::string(op.name) + " ")) untimed.erase(op.does);
  }
  EXPECT_TRUE(untimed.empty()) << run.out;
}

TEST(command_line, says_how_to_build_a_kernel_that_it_lacks) {
  const outcome run = run_program(small + " --operations coo --reducers variance --types bfloat16 --widths 1");
  if (contains(run.out, "\ncoo ")) GTEST_SKIP() << "STREW_BENCH_KERNELS names this kernel";
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(contains(run.err, "leaves out coo/variance/bfloat16; configure it with -DSTREW_BENCH_KERNELS=all"));
}

TEST(command_line, describes_bags_and_what_it_generates) {
  const temporary_file file("bags.txt", "0 7 2\n1\n2 7\n");
  const outcome bags = run_program("--describe --bags " + file.path());
  EXPECT_TRUE(contains(bags.out, "3 items, 3 groups, largest 2, 33.3% empty"));
  EXPECT_TRUE(contains(bags.out, "8 rows, 2 of them used, the commonest 2 times"));
  EXPECT_TRUE(contains(run_program("--describe --bag-numbers no --bags " + file.path()).out, "6 items, 3 groups"));
  const outcome generated = run_program("--describe --bag-size 40 --groups 9 --table-rows 70");
  EXPECT_TRUE(contains(generated.out, "360 items, 9 groups, largest 40, 0.0% empty"));
  EXPECT_TRUE(contains(generated.out, "70 rows"));
  EXPECT_TRUE(contains(run_program("--describe --items 50 --skew sparse").out, "50 items, 500 groups"));
  EXPECT_TRUE(contains(run_program("--describe --items 50 --skew few").out, "50 items, 16 groups"));
}

TEST(command_line, writes_files_beside_the_table) {
  const temporary_file json("times.json", "");
  const temporary_file csv("times.csv", "");
  const std::string one_case = small + " --operations csr --reducers max --widths 2";
  const outcome run = run_program(one_case + " --json " + json.path() + " --csv " + csv.path());
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "") << "progress is for a terminal";
  EXPECT_TRUE(contains(run.out, "speed-up\ncsr "));
  EXPECT_TRUE(contains(read_bytes(json.path()), "family=core operation=csr reducer=max type=float width=2"));
  EXPECT_TRUE(contains(read_bytes(json.path()), "\"input\": \"3000 items"));
  EXPECT_TRUE(contains(read_bytes(csv.path()), "scratch_bytes,speedup,kernels\ncore,csr,max,float,2,,,right,"));

  const outcome nowhere = run_program(one_case + " --json no/such/folder.json");
  EXPECT_EQ(nowhere.status, 1);
  EXPECT_TRUE(contains(nowhere.err, "cannot write no/such/folder.json"));
}

// One column takes the same kernel on every processor.
TEST(command_line, names_the_kernels_of_each_case) {
  const temporary_file csv("kernels.csv", "");
  const std::string cases = small + " --operations gather --widths 1,64";
  const outcome run = run_program(cases + " --kernel-names --csv " + csv.path());
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, "speed-up  kernels\n"));
  EXPECT_TRUE(contains(run.out, "x  copy 1 column\ngather "));
  EXPECT_FALSE(contains(run.out.substr(run.out.rfind("\ngather ")), "1 column")) << "each case has its own";
  EXPECT_TRUE(contains(read_bytes(csv.path()), ",\"copy 1 column\"\ncore,gather,,float,64,"));
  EXPECT_FALSE(contains(run_program(cases).out, "copy 1 column"));
}

TEST(command_line, overwrites_no_input_and_empties_no_results) {
  const temporary_file file("kept.csv", "0,1\n");
  EXPECT_EQ(run_program("--graph " + file.path() + " --benchmark_out=" + file.path()).status, 2);
  EXPECT_EQ(run_program(small + " --benchmark_filter=nothing --json " + file.path()).status, 1);
  EXPECT_EQ(read_bytes(file.path()), "0,1\n");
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

TEST(command_line, numbers_the_ends_of_a_bipartite_graph_apart) {
  std::string ratings;
  for (int user = 0; user < 1000; ++user) ratings += std::to_string(user) + "," + std::to_string(user % 10) + ",4.5\n";
  const temporary_file file("ratings.csv", ratings);
  EXPECT_TRUE(contains(run_program("--describe --graph " + file.path()).out, "pass --bipartite"));
  const outcome run = run_program("--bipartite --widths 2 --graph " + file.path() + briefly);
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, "1000 items, 10 groups, largest 100, 0.0% empty"));
  EXPECT_TRUE(contains(run.out, "1000 rows, 1000 of them used"));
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
  EXPECT_EQ(run_program(small + " --benchmark_format=xml").status, 2);
}

TEST(command_line, helps_with_both_sets_of_flags) {
  const outcome run = run_program("--help");
  EXPECT_EQ(run.status, 0);
  EXPECT_TRUE(contains(run.out, "--graph FILE"));
  EXPECT_TRUE(contains(run.out, "--benchmark_filter"));
  EXPECT_EQ(run_program("-h").out, run.out);
}

TEST(command_line, fails_with_the_cause) {
  const temporary_file file("broken.txt", "0 1\n1 x\n");
  const outcome broken = run_program("--graph " + file.path());
  EXPECT_EQ(broken.status, 1);
  EXPECT_TRUE(contains(broken.err, "strew-bench: " + file.path() + ":2: 'x' is not an id"));

  const temporary_file hashes("hashes.txt", "2000000000 7\n");
  EXPECT_TRUE(contains(run_program("--widths 1000000 --bags " + hashes.path()).err, "up to the largest, 2000000000"));

  const outcome misspelt = run_program("--thread 2");
  EXPECT_EQ(misspelt.status, 2);
  EXPECT_TRUE(contains(misspelt.err, "unknown option '--thread'"));

  for (const char* flags :
       {"--items 9000000000000000000", "--items 9 --groups 9 --widths 9000000000000000000",
        "--items 100000000 --widths 1000000", "--describe --bag-size 4294967296 --groups 4294967296",
        "--describe --table-rows 9000000000000000000"}) {
    const outcome huge = run_program(flags);
    EXPECT_EQ(huge.status, 1);
    EXPECT_TRUE(contains(huge.err, "GB of memory, and this machine has"));
    EXPECT_EQ(huge.out, "") << "nothing is generated first";
  }
}

}  // namespace
}  // namespace strew::bench
