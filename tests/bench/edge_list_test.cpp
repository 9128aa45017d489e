#include <optional>
#include <string>
#include <utility>

#include "helpers.hpp"
#include "support/read_graph.hpp"

namespace strew::bench {
namespace {

graph read(const std::string& text, std::optional<edge_columns> columns = std::nullopt) {
  return read_graph(text_file("g.txt", text), columns);
}

TEST(edge_list, reads_the_same_edges_however_they_were_saved) {
  for (const char* text : {
           "0 1\n2 0\n2 3\n",
           "0\t1\r\n2\t0\r\n2\t3",
           "  0   1\n2\t\t0 \n\n2 3\n",
           "0,1\n2, 0\n,\n2,3,\n",
           "0;1\n2;0\n2;3\n",
           "0|1\n2|0\n2|3\n",
           "\"0\",\"1\"\n\"2\",\"0\"\n2,3\n",
           "0.0,1.0\n2.0,0.0\n2.0,3.0\n",
           "\xef\xbb\xbf# a comment\n% another\n0 1 # the first\n// more\n2 0\n2 3\n",
           "0.000000e+00 1.000000e+00\n2E+00 0.000000\n0.2e1 3\n",
           "# ToNodeId\tFromNodeId\n1\t0\n0\t2\n3\t2\n",
           "```csv\n0,1\n2,0\n2,3\n```\n",
           "id_1,id_2\n0,1\n2,0\n2,3\n",
           "Links, December 2024\n\nfrom;to\n0;1\n2;0\n2;3\n",
           "Nodes: 4 Edges: 3\n0 1\n2 0\n2 3\n",
           "sep=;\n0;1\n2;0\n2;3\n",
           "0 1 0.5\n2 0 1\n2 3 -2e3\n",
           "0 1 1.0\n2 0 1.0\n2 3 2.0\n",
           "0;1;0,5\n2;0;1,5\n2;3;\n",
           "\"a, b\",0,1\nc,2,0\nd,2,3\n",
           ",source,target\n0,0,1\n1,2,0\n2,2,3\n",
           ",a,b\n0,0,1\n1,2,0\n2,2,3\n",
           ",0,1\n0,0,1\n1,2,0\n2,2,3\n",
           ",0,1\n,2,0\n,2,3\n",
           "Target ID,Source ID\n1,0\n0,2\n3,2\n",
           "Target ID\tSource ID\n1\t0\n0\t2\n3\t2\n",
           "target_node,source_node\n1,0\n0,2\n3,2\n",
           "tgt,src\n1,0\n0,2\n3,2\n",
           "dst_idx,src_idx\n1,0\n0,2\n3,2\n",
           "paper,source\n1,0\n0,2\n3,2\n",
           "v,w\n0,1\n2,0\n2,3\n",
           "account,shop\n0,1\n2,0\n2,3\n",
           "## target source\n# saved today\n1 0\n0 2\n3 2\n",
           "# 2 1\n0 1\n2 0\n2 3\n",
           "\"to\" \"from\"\n\"1\" 1 0\n\"2\" 0 2\n\"3\" 3 2\n",
           "\"V1\" \"V2\"\n\"1\" 0 1\n\"2\" 2 0\n\"3\" 2 3\n",
           "# target, source\n1 0\n0 2\n3 2\n",
           "target,source\n1,0,\n0,2,\n3,2,\n",
           "target,source,\n1,0\n0,2\n3,2\n",
           "target,source\nint,int\n1,0\n0,2\n3,2\n",
           "| to | from |\n|---|---|\n| 1 | 0 |\n| 0 | 2 |\n| 3 | 2 |\n",
           "DIRECTED\tcites\nNO_FEATURES\n9\tpaper:0\t|\tpaper:1\n8\tpaper:2\t|\tpaper:0\n7\tpaper:2\t|\tpaper:3\n",
       }) {
    SCOPED_TRACE(text);
    const graph edges = read(text);
    EXPECT_EQ(edges.sources.ids, (ids{0, 2, 2}));
    EXPECT_EQ(edges.targets.ids, (ids{1, 0, 3}));
    EXPECT_EQ(edges.sources.group_count, 4);
    EXPECT_EQ(edges.targets.group_count, 4);
  }
}

TEST(edge_list, names_the_line_and_the_cause_of_a_fault) {
  const std::pair<const char*, const char*> faults[] = {
      {"", "g.txt: the file holds no edges"},
      {"# only this\n", "g.txt: the file holds no edges"},
      {"0 1\n\n2\n", "g.txt:3: the first edge has 2 fields, but '2' has 1"},
      {"0 1\n2 3 4\n", "g.txt:2: the first edge has 2 fields"},
      {"0,1\n2;3\n", "g.txt:2: the first edge has 2 fields"},
      {"0 1\n2 -3\n", "g.txt:2: '-3' is not an id"},
      {"0 1\n2 3.5\n", "g.txt:2: '3.5' is not an id"},
      {"0 1\n2 1.000\n", "g.txt:2: '1.000' is not an id"},
      {"0 1\n2 1.2E+11\n", "g.txt:2: '1.2E+11' is not an id"},
      {"0\t1\n1,234\t5\n", "g.txt:2: '1,234' is not an id"},
      {"0,1\n2,\n", "g.txt:2: '' is not an id"},
      {"0 1\n2 9223372036854775808\n", "g.txt:2: '9223372036854775808' is not an id"},
      {"a,b\n0,1\na,b\n", "g.txt:3: 'a' is not an id"},
      {"a,b\nNaN,1\n0,1\n", "g.txt:2: expected an edge"},
      {"about 5\t1\n0\t1\n", "g.txt:1: expected an edge"},
      {"\xef\xbc\x91,\xef\xbc\x92\n0,1\n", "g.txt:1: expected an edge"},
      {"0\t1\n#N/A\t2\n", "g.txt:2: '#N/A' is not an id"},
      {"0 1\n2 1.25e1\n", "g.txt:2: '1.25e1' is not an id"},
      {"-1 0\n0 1\n", "g.txt:1: expected an edge"},
      {"1 x\n0 1\n", "g.txt:1: expected an edge"},
      {"1,234 5\n0 1\n", "g.txt:1: expected an edge"},
      {"7\t\n8\t\n", "g.txt:1: expected an edge"},
      {"7\n0 1\n", "g.txt:1: expected an edge"},
      {"alice bob\nbob carol\n", "g.txt:1: expected an edge"},
      {"0;1.200\n", "g.txt:1: expected an edge, two ids that are each an integer from 0 to 2^63 - 1 with no thousands"},
      {"9\tbad\t|\tpaper:1\n", "differ in their prefix; ids are read from columns 1 and 4 of '9 bad | paper:1'"},
      {"user:1 item:1\n", "g.txt:1: 'item:1' and the first id, 'user:1', differ in their prefix"},
      {"# Nodes: 5 Edges: 900000000000000000\n0 1\n", "g.txt:1: a graph of this size would take"},
      {"0 1 5\n", "g.txt:1: more than two fields of '0 1 5' could be ids"},
      {"1.0,2,5\n2.0,3,3\n", "g.txt:1: more than two fields of '1.0,2,5' could be ids"},
      {",0,1,2\n0,5,6,7\n", "g.txt:2: more than two fields of '0,5,6,7' could be ids"},
      {",A title,\n0,5,6\n", "g.txt:2: more than two fields of '0,5,6' could be ids"},
      {"user,item,rating,timestamp\nA2S,B00x,5,1252800000\n", "g.txt:2: column 3 is named 'rating'"},
      {"# user item rating\nA2S 7 5\n", "g.txt:2: column 3 is named 'rating'"},
      {"source,target_node,weight\nu1,100,5\n", "g.txt:2: 'u1' is not an id"},
      {"source,a,b\nu1,100,5\n", "g.txt:2: column 1 is named 'source', but holds no id"},
      {"# data source\n0 1\n", "g.txt:2: the names 'data' and 'source' above leave it open"},
      {",index\n0,5\n1,5\n2,7\n", "g.txt:2: column 1 has no name, so it seems to number the rows"},
      {"source,target\n1,5,6\n", "g.txt:2: more than two fields"},
      {"1,,4\n2,3,3\n", "g.txt:1: column 2 has '' here, and ids in the lines that follow"},
      {"a,b,w\nNaN,2,4\n2,3,3\n", "g.txt:2: column 1 has 'NaN' here, and ids in the lines that follow"},
      {"-1 2 4\n2 3 3\n", "g.txt:1: column 1 has '-1' here"},
      {"1,234\t5,678\n2,000\t3,000\n", "g.txt:1: '1,234 5,678' has two kinds of separator"},
      {"1,234;5,678\n", "g.txt:1: '1,234;5,678' has two kinds of separator"},
      {"4,3,\n0,1,0.5\n1,2,0.5\n2,3,0.5\n", "g.txt:1: this could be an edge, or the counts"},
      {"p 4 3\ne 0 1\ne 1 2\ne 2 3\n", "if it is the counts, or pass --columns 2,3"},
      {"0,1,\"x\n2,3,y\"\n4,5,z\n", "g.txt:1: the quote of '\"x' stays open"},
      {"0 1 {}\n1 2 {\"weight\": 3}\n", "if the other fields do not matter, --columns 1,2"},
      {"# by hand\n3 2\n0 1\n1 2\n", "g.txt:2: this could be an edge, or the counts of nodes and edges"},
      {"My graph\n3 2\n0 1\n1 2\n", "g.txt:2: this could be an edge, or the counts of nodes and edges"},
  };
  for (const auto& fault : faults) EXPECT_TRUE(contains(error_of([&] { read(fault.first); }), fault.second));
}

TEST(edge_list, takes_the_columns_that_it_is_given) {
  const graph edges = read("1 7 0\n2 8 1\n", edge_columns{2, 0});
  EXPECT_EQ(edges.sources.ids, (ids{0, 1}));
  EXPECT_EQ(edges.targets.ids, (ids{1, 2}));
  EXPECT_EQ(read("3 2\n0 1\n1 2\n", edge_columns{0, 1}).targets.ids, (ids{2, 1, 2}));
  EXPECT_EQ(read(",0,1,2\n0,1,0,7\n", edge_columns{1, 2}).targets.ids, (ids{0})) << "pandas' header is no edge";
  EXPECT_TRUE(contains(error_of([] { read("0 1\n", edge_columns{0, 2}); }), "g.txt:1: there is no column 3"));
}

TEST(edge_list, may_have_any_other_fields_beside_given_columns) {
  const graph edges = read("1 0 {}\n1 2 {\"weight\": 3}\n2 3\n", edge_columns{0, 1});
  EXPECT_EQ(edges.targets.ids, (ids{0, 2, 3}));
  EXPECT_TRUE(contains(edges.notices.back(), "from line 2 the lines differ"));
  EXPECT_TRUE(contains(error_of([] { read("0 1\n1 2 3\n2\n", edge_columns{0, 1}); }), "g.txt:3: the first edge has"));
}

TEST(edge_list, renumbers_sparse_ids_in_order_and_says_so) {
  const graph edges = read("9223372036854775807 35\n35 1000\n");
  EXPECT_EQ(edges.sources.ids, (ids{2, 0}));
  EXPECT_EQ(edges.targets.ids, (ids{0, 1}));
  EXPECT_EQ(edges.targets.group_count, 3);
  EXPECT_TRUE(contains(edges.notices.at(0), "sparse (3 from 35 to 9223372036854775807)"));
}

TEST(edge_list, of_two_node_sets_has_a_prefix_and_a_numbering_for_each) {
  const graph edges = read_graph(text_file("g.txt", "user:2 item:900\nuser:0 item:50\n"), std::nullopt, node_sets::two);
  EXPECT_EQ(edges.sources.ids, (ids{2, 0}));
  EXPECT_EQ(edges.targets.ids, (ids{1, 0}));
  EXPECT_EQ(edges.sources.group_count, 3);
  EXPECT_EQ(edges.targets.group_count, 2);
  EXPECT_TRUE(contains(edges.notices.at(0), "the targets' ids are sparse"));
}

TEST(edge_list, keeps_ids_with_few_gaps_and_keeps_repeated_edges) {
  const graph edges = read("1 2\n1 2\n5 5\n");
  EXPECT_EQ(edges.targets.ids, (ids{2, 2, 5}));
  EXPECT_EQ(edges.targets.group_count, 6);
  EXPECT_TRUE(edges.notices.empty());
}

TEST(index_list, has_one_id_in_each_line) {
  for (const char* text : {"5\n5\n7\n", "# groups\nindex\r\n\"5\"\r\n\r\n5.0\r\n7"}) {
    const graph index = read(text);
    EXPECT_EQ(index.targets.ids, (ids{5, 5, 7}));
    EXPECT_EQ(index.targets.group_count, 8);
    EXPECT_FALSE(index.has_sources);
    EXPECT_TRUE(contains(index.notices.back(), "is taken as an index"));
  }
  EXPECT_TRUE(contains(read("0\n5\n").notices.at(0), "if it is pandas' header"));
  EXPECT_TRUE(contains(error_of([] { read("3\n1\n0 2\n"); }), "g.txt:3: expected one id"));
}

TEST(edge_list, tells_what_it_skipped_chose_or_doubts) {
  const graph edges = read("weight,a,b\n0.5,0,1\n");
  EXPECT_EQ(edges.notices.at(0), "skipped line 1 as a header: 'weight,a,b'");
  EXPECT_EQ(edges.notices.at(1), "the source is column 2 ('a') and the target column 3 ('b')");
  EXPECT_TRUE(contains(read("0,1\n1,0\n").notices.at(0), "took the first line, '0,1', as an edge"));
  for (const char* text : {"0\t1\n1\t0\n", "0;1\n1;0\n", "\"0\",\"1\"\n1,0\n"}) {
    EXPECT_TRUE(contains(read(text).notices.at(0), "if it is pandas' header"));
  }
  EXPECT_TRUE(contains(read("4 4 3\n1 2 1\n2 3 1\n3 4 1\n", edge_columns{0, 1}).notices.back(), "could be the counts"));
  EXPECT_EQ(read("# Nodes: 2 Edges: 9\n0 1\n").notices.at(0), "a comment states 9 edges, but the file holds 1");
}

}  // namespace
}  // namespace strew::bench
