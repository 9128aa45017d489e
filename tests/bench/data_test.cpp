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
  // Bags, ids, the largest bag, empty bags, the table's rows, those that are used, and the commonest one's bags.
  const auto counts = [](const std::string& name) {
    const graph bags = read_bags(STREW_DATA_DIR "/bags/" + name);
    const group_statistics sizes = statistics_of(bags.targets);
    const group_statistics uses = statistics_of(bags.sources);
    const std::int64_t rows = bags.sources.group_count;
    return ids{bags.targets.group_count,
               bags.targets.item_count(),
               sizes.largest,
               sizes.empty,
               rows,
               rows - uses.empty,
               uses.largest};
  };
  EXPECT_EQ(counts("retail.dat.gz"), (ids{88'162, 908'576, 76, 0, 16'470, 16'470, 50'675}));
  EXPECT_EQ(counts("amazon-book-test.txt.gz"), (ids{52'643, 603'378, 2'631, 4, 91'599, 82'629, 416}));
}

TEST_F(real_data, graphs_have_their_published_counts) {
  EXPECT_EQ(counts_of("cora.cites"), (ids{2'708, 5'429, 166, 5}));
  EXPECT_EQ(counts_of("Pubmed-Diabetes.DIRECTED.cites.tab.gz"), (ids{19'717, 44'338, 130, 171}));
  EXPECT_EQ(counts_of("web-NotreDame.txt.gz"), (ids{325'729, 1'497'134, 3'445, 10'721}));
  EXPECT_EQ(counts_of("soc-Slashdot0902.txt.gz"), (ids{82'168, 948'464, 2'511, 2'553}));
  EXPECT_EQ(counts_of("git_edges.csv.gz"), (ids{37'700, 289'003, 6'809, 7'470}));
  EXPECT_EQ(counts_of("road-luxembourg-osm.mtx.gz"), (ids{114'599, 239'332, 6, 6}));
}

// A line of expected.tsv: what SciPy or NumPy reads from a file.
struct sample {
  std::string path, kind, shape, entries, sum, weighted_sum;
};

std::vector<sample> samples_in(const std::string& folder) {
  const std::string directory = STREW_DATA_DIR "/formats/";
  text_file expected("expected.tsv", read_bytes(directory + "expected.tsv"));
  std::vector<sample> samples;
  fields row;
  while (expected.next()) {
    split(expected.line(), '\t', row);
    const std::vector<std::string> cells(row.begin(), row.end());
    if (starts_with(cells[0], folder))
      samples.push_back({directory + cells[0], cells[1], cells[2], cells[3], cells[4], cells[6]});
  }
  const std::filesystem::directory_iterator files(directory + folder);
  EXPECT_EQ(static_cast<std::ptrdiff_t>(samples.size()), std::distance(begin(files), end(files)));
  return samples;
}

testing::AssertionResult is_refused(const sample& file) {
  return contains(error_of([&] { read_graph(file.path); }), "nothing that could be an index");
}

TEST_F(real_data, matrices_have_the_shapes_and_entries_that_scipy_reads) {
  for (const sample& file : samples_in("mtx")) {
    SCOPED_TRACE(file.path);
    if (starts_with(file.kind, "array") || file.entries == "0") {
      EXPECT_TRUE(is_refused(file));
      continue;
    }
    const auto [rows, columns, notices, has_sources] = read_graph(file.path);
    EXPECT_EQ(std::to_string(rows.group_count) + "x" + std::to_string(columns.group_count), file.shape);
    EXPECT_EQ(std::to_string(rows.item_count()), file.entries);
    if (!starts_with(file.kind, "coordinate pattern")) continue;
    std::int64_t places = 0;
    for (std::size_t k = 0; k < rows.ids.size(); ++k) places += 1 + rows.ids[k] * columns.group_count + columns.ids[k];
    EXPECT_EQ(std::to_string(places), file.weighted_sum);
  }
}

TEST_F(real_data, arrays_hold_the_ids_that_numpy_reads) {
  for (const sample& file : samples_in("npy")) {
    SCOPED_TRACE(file.path);
    if (file.kind.find_first_of("iu") == std::string::npos) {
      EXPECT_TRUE(is_refused(file));
      continue;
    }
    const graph read = read_graph(file.path);
    EXPECT_EQ(read.has_sources, file.shape == "2x5");
    ids all = read.has_sources ? read.sources.ids : ids();
    all.insert(all.end(), read.targets.ids.begin(), read.targets.ids.end());
    std::int64_t sum = 0;
    std::int64_t weighted_sum = 0;
    std::int64_t place = 0;
    for (const std::int64_t id : all) {
      sum += id;
      weighted_sum += id * ++place;
    }
    EXPECT_EQ(std::to_string(all.size()), file.entries);
    EXPECT_EQ(std::to_string(sum), file.sum);
    EXPECT_EQ(std::to_string(weighted_sum), file.weighted_sum);
  }
}

TEST_F(real_data, bags_are_not_taken_for_edge_lists) {
  for (const char* name : {"/bags/retail.dat.gz", "/bags/amazon-book-test.txt.gz"}) {
    EXPECT_TRUE(contains(error_of([&] { read_graph(STREW_DATA_DIR + std::string(name)); }), "pass --bags"));
  }
}

TEST_F(real_data, strew_bench_passes_its_checks_on_slashdot) {
  const outcome run = run_program("--graph '" STREW_DATA_DIR "/graphs/soc-Slashdot0902.txt.gz' --widths 1,8" + briefly);
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, "948464 items, 82168 groups, largest 2553"));
  EXPECT_TRUE(contains(run.out, "gather"));
#ifdef __x86_64__
  EXPECT_TRUE(contains(run.out, __builtin_cpu_supports("avx2") ? "instruction set avx2" : "instruction set sse2"));
#endif
}

TEST_F(real_data, strew_bench_passes_its_checks_on_bags_of_books) {
  const outcome run =
      run_program("--bags '" STREW_DATA_DIR "/bags/amazon-book-test.txt.gz' --reducers sum --widths 8" + briefly);
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, "603378 items, 52643 groups, largest 2631, 0.0% empty (4)"));
  EXPECT_TRUE(contains(run.out, "\nbag "));
}

}  // namespace
}  // namespace strew::bench
