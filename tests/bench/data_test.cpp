// Published files, which are not part of the repository.
#include <filesystem>
#include <string>

#include "program.hpp"
#include "support/fields.hpp"
#include "support/read_bags.hpp"
#include "support/read_graph.hpp"

namespace strew::bench {
namespace {

class real_data : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::is_directory(STREW_DATA_DIR "/graphs")) GTEST_SKIP() << "no data in " STREW_DATA_DIR;
#ifndef STREW_BENCH_HAS_ZLIB
    GTEST_SKIP() << "most of the data is gzipped, and this build has no zlib";
#endif
  }
};

// Nodes, edges, and the largest group by source and by target.
ids counts_of(const std::string& name) {
  const graph edges = read_graph(STREW_DATA_DIR "/graphs/" + name);
  return {edges.targets.group_count, edges.targets.item_count(), statistics_of(edges.sources).largest,
          statistics_of(edges.targets).largest};
}

TEST_F(real_data, bags_have_their_published_counts) {
  const auto counts = [](const std::string& name) {
    const grouping bags = read_bags(STREW_DATA_DIR "/bags/" + name).targets;
    return ids{bags.group_count, bags.item_count(), statistics_of(bags).largest};
  };
  EXPECT_EQ(counts("retail.dat.gz"), (ids{88'162, 908'576, 76}));
  EXPECT_EQ(counts("amazon-book-test.txt.gz"), (ids{52'643, 603'378, 2'631}));
}

TEST_F(real_data, graphs_have_their_published_counts) {
  EXPECT_EQ(counts_of("cora.cites"), (ids{2'708, 5'429, 166, 5}));
  EXPECT_EQ(counts_of("Pubmed-Diabetes.DIRECTED.cites.tab.gz"), (ids{19'717, 44'338, 130, 171}));
  EXPECT_EQ(counts_of("web-NotreDame.txt.gz"), (ids{325'729, 1'497'134, 3'445, 10'721}));
  EXPECT_EQ(counts_of("soc-Slashdot0902.txt.gz"), (ids{82'168, 948'464, 2'511, 2'553}));
  EXPECT_EQ(counts_of("git_edges.csv.gz"), (ids{37'700, 289'003, 6'809, 7'470}));
  EXPECT_EQ(counts_of("road-luxembourg-osm.mtx.gz"), (ids{114'599, 239'332, 6, 6}));
}

TEST_F(real_data, matrices_have_the_shapes_and_entries_that_scipy_reads) {
  const std::string directory = STREW_DATA_DIR "/formats/";
  text_file expected("expected.tsv", read_bytes(directory + "expected.tsv"));
  int matrices = 0;
  fields row;  // file, kind, shape, entries
  while (expected.next()) {
    split(expected.line(), '\t', row);
    if (!starts_with(row[0], "mtx/")) continue;
    ++matrices;
    const std::string path = directory + std::string(row[0]);
    SCOPED_TRACE(path);
    if (starts_with(row[1], "array") || row[3] == "0") {
      EXPECT_TRUE(contains(error_of([&] { read_graph(path); }), row[3] == "0" ? "holds no edges" : "holds no ids"));
      continue;
    }
    const graph edges = read_graph(path);
    EXPECT_EQ(std::to_string(edges.sources.group_count) + "x" + std::to_string(edges.targets.group_count), row[2]);
    EXPECT_EQ(std::to_string(edges.targets.item_count()), row[3]);
  }
  EXPECT_GT(matrices, 0);
}

TEST_F(real_data, bags_and_arrays_are_not_taken_for_edge_lists) {
  for (const char* name : {"/bags/retail.dat.gz", "/bags/amazon-book-test.txt.gz", "/formats/npy/int64.npy"}) {
    EXPECT_THROW(read_graph(STREW_DATA_DIR + std::string(name)), input_error) << name;
  }
}

TEST_F(real_data, strew_bench_passes_its_checks_on_slashdot) {
  const outcome run = run_program("--graph '" STREW_DATA_DIR "/graphs/soc-Slashdot0902.txt.gz' --widths 1,8" + briefly);
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, "948464 items, 82168 groups, largest 2553"));
  EXPECT_TRUE(contains(run.out, "gather"));
}

}  // namespace
}  // namespace strew::bench
