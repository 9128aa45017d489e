#include <string>
#include <utility>

#include "helpers.hpp"
#include "support/read_graph.hpp"

namespace strew::bench {
namespace {

graph read_matrix(const std::string& rest) { return read_graph(text_file("m.txt", "%%MatrixMarket matrix " + rest)); }

TEST(matrix_market, counts_from_zero_and_keeps_the_stated_shape) {
  const graph edges = read_matrix("Coordinate REAL General\r\n% note\r\n\r\n 2 50 2\r\n2 1 .5\r\n1  40 0\r\n");
  EXPECT_EQ(edges.sources.ids, (ids{1, 0}));
  EXPECT_EQ(edges.targets.ids, (ids{0, 39}));
  EXPECT_EQ(edges.sources.group_count, 2);
  EXPECT_EQ(edges.targets.group_count, 50);
}

TEST(matrix_market, is_known_by_a_banner_with_stray_blanks) {
  const text_file file("m.txt", "%% MatrixMarket matrix coordinate real general\n2 2 1\n2 1 1\n");
  EXPECT_EQ(read_graph(file).sources.ids, (ids{1}));
  EXPECT_EQ(read_graph(text_file("g.txt", "% MatrixMarket was its format\n1 0\n")).sources.ids, (ids{1}));
}

TEST(matrix_market, takes_the_fields_that_scipy_does_and_notes_those_that_it_ignores) {
  const std::pair<const char*, std::size_t> files[] = {
      {"coordinate unsigned-integer general\n2 3 2\n2 1 18446744073709551615\n1 3 7\n", 0},
      {"coordinate integer general sorted\n2 3 2\n2 1 5\n1 3 7\n", 0},
      {"coordinate pattern general\n2 3 2\n2 1 0\n1 3\n", 1},
      {"coordinate real general\n2 3 2\n2 1 .5 1700000000\n1 3 7 % the last\n", 1},
  };
  for (const auto& [rest, notices] : files) {
    SCOPED_TRACE(rest);
    const graph edges = read_matrix(rest);
    EXPECT_EQ(edges.sources.ids, (ids{1, 0}));
    EXPECT_EQ(edges.targets.ids, (ids{0, 2}));
    EXPECT_EQ(edges.notices.size(), notices);
  }
}

TEST(matrix_market, mirrors_all_but_the_diagonal) {
  for (const char* rest :
       {"coordinate pattern symmetric\n3 3 2\n3 1\n2 2\n", "coordinate complex hermitian\n3 3 2\n3 1 1 1\n2 2 1 0\n"}) {
    EXPECT_EQ(read_matrix(rest).sources.ids, (ids{2, 0, 1}));
    EXPECT_EQ(read_matrix(rest).targets.ids, (ids{0, 2, 1}));
  }
}

TEST(matrix_market, names_the_line_and_the_cause_of_a_fault) {
  const std::pair<const char*, const char*> faults[] = {
      {"coordinate real\n", "m.txt:1: expected '%%MatrixMarket matrix FORMAT FIELD SYMMETRY', but found '%%"},
      {"array real general\n1 1\n5\n", "m.txt:1: a dense array holds no ids"},
      {"coordinate text general\n", "m.txt:1: unknown field 'text'"},
      {"coordinate real lower\n", "m.txt:1: unknown symmetry 'lower'"},
      {"coordinate pattern general\n2 2\n", "m.txt:2: expected the counts"},
      {"coordinate pattern general\n2 -2 1\n", "m.txt:2: '-2' is not a count"},
      {"coordinate pattern general\n2 2 0\n", "m.txt: the file holds no edges"},
      {"coordinate pattern general\n2 2 1\n0 1\n", "m.txt:3: row '0' is not an integer from 1 to 2"},
      {"coordinate pattern general\n2 2 1\n1 3\n", "m.txt:3: column '3' is not an integer from 1 to 2"},
      {"coordinate pattern general\n2 2 2\n1 1\n", "m.txt:3: the file ends after 1 of its 2 entries"},
      {"coordinate pattern general\n2 2 1\n1 1\n2 2\n", "m.txt:4: the file goes on after its 1 entries"},
      {"coordinate real general\n2 2 1\n1 1\n", "m.txt:3: the banner calls for 3 fields"},
      {"coordinate pattern symmetric\n2 3 1\n1 1\n", "m.txt:2: a matrix with a symmetry must be square"},
      {"coordinate pattern symmetric\n2 2 2\n2 1\n1 2\n", "m.txt:4: entries lie on both sides of the diagonal"},
      {"coordinate pattern general\n1 900000000000000000 1\n1 1\n", "m.txt:2: a matrix of this size would take"},
  };
  for (const auto& fault : faults) EXPECT_TRUE(contains(error_of([&] { read_matrix(fault.first); }), fault.second));
}

TEST(matrix_market, is_not_taken_for_an_edge_list) {
  EXPECT_TRUE(
      contains(error_of([] { read_graph(text_file("m.MTX", "2 2 1\n1 1 0.5\n")); }), "begins with a line like"));
  const text_file titled("m.txt", "% saved today\n%%MatrixMarket matrix coordinate pattern general\n2 2 1\n2 1\n");
  EXPECT_EQ(read_graph(titled).sources.ids, (ids{1}));
  EXPECT_TRUE(contains(error_of([&] { read_graph(titled, edge_columns{0, 1}); }), "--columns is for edge lists"));
}

}  // namespace
}  // namespace strew::bench
