#include "tool/arguments.hpp"

#include <utility>

#include "helpers.hpp"
#include "support/fields.hpp"

namespace strew::bench {
namespace {

arguments parse(std::string_view line) {
  fields words;
  split(line, blanks, words);
  return parse_arguments(words);
}

TEST(arguments, takes_values_after_a_space_or_an_equals_sign) {
  const arguments args = parse(
      "--graph=a=b.txt --columns 3,1 --group-by source --widths=4,300 --threads 3 "
      "--operations gather,csr --reducers argmax --bandwidth 2.5 --describe");
  EXPECT_EQ(args.graph_path, "a=b.txt");
  EXPECT_EQ(args.columns.value_or(edge_columns{}).source, 2U);
  EXPECT_TRUE(args.group_by_source);
  EXPECT_EQ(args.widths, (ids{4, 300}));
  EXPECT_EQ(args.threads, 3);
  EXPECT_EQ(args.operations, (std::vector{operation::gather, operation::csr}));
  EXPECT_EQ(args.reducers, std::vector{reduction::argmax});
  EXPECT_EQ(args.bandwidth, 2.5e9);
  EXPECT_TRUE(args.describe_only);
}

TEST(arguments, says_what_is_wrong) {
  const std::pair<const char*, const char*> faults[] = {
      {"--width 4", "unknown option '--width'"},
      {"edges.txt", "unexpected 'edges.txt'; a file goes after --graph"},
      {"--graph", "--graph needs a value"},
      {"--graph --describe", "--graph needs a value"},
      {"--threads 0", "--threads takes a positive integer, not '0'"},
      {"--threads 4294967297", "--threads takes at most 4096, not '4294967297'"},
      {"--widths 1,,2", "--widths takes a positive integer, not ''"},
      {"--widths 1 --widths 2", "--widths is given twice"},
      {"--reducers sum,median", "--reducers takes sum, mean, max or argmax, not 'median'"},
      {"--bandwidth nan", "--bandwidth takes a positive number of GB/s, not 'nan'"},
      {"--graph g --columns 2,2", "--columns takes two different columns, as in 1,2, not '2,2'"},
      {"--device gpu", "--device takes cpu or cuda, not 'gpu'"},
      {"--device cuda --threads 2", "--threads cannot go with --device cuda"},
      {"--graph g --skew hub", "--skew is for the generated graph, and cannot go with --graph"},
      {"--columns 1,2", "--columns needs --graph"},
      {"--graph g --items 5", "--items is for the generated graph, and cannot go with --graph"},
  };
  for (const auto& fault : faults) EXPECT_EQ(error_of([&] { parse(fault.first); }), fault.second);
}

}  // namespace
}  // namespace strew::bench
