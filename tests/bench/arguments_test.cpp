#include "tool/arguments.hpp"

#include <utility>

#include "helpers.hpp"
#include "support/fields.hpp"
#include "tool/kernel_choice.hpp"
#include "tool/selection.hpp"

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
      {"edges.txt", "unexpected 'edges.txt'; a file goes after --graph or --bags"},
      {"--benchmark_filter csr",
       "a flag of Google Benchmark needs its value after '=', as in --benchmark_filter=VALUE"},
      {"--graph", "--graph: 1 required FILE missing"},
      {"--graph --describe", "--graph needs a value"},
      {"--threads 0", "--threads takes a positive integer, not '0'"},
      {"--threads 4294967297", "--threads takes at most 4096, not '4294967297'"},
      {"--widths 1,,2", "--widths takes a positive integer, not ''"},
      {"--widths 1 --widths 2", "--widths is given twice"},
      {"--reducers sum,median",
       "--reducers takes sum, mean, max, argmax, min, logsumexp, variance, stddev or fuse, not 'median'"},
      {"--bandwidth nan", "--bandwidth takes a positive number of GB/s, not 'nan'"},
      {"--graph g --columns 2,2", "--columns takes two different columns, as in 1,2, not '2,2'"},
      {"--device gpu", "--device takes cpu or cuda, not 'gpu'"},
      {"--device cuda --threads 2", "--device cuda excludes --threads"},
      {"--graph g --skew hub", "--graph excludes --skew"},
      {"--bipartite", "--bipartite requires --graph"},
      {"--describe=1", "--describe takes no value"},
      {"--columns 1,2", "--columns requires --graph"},
      {"--graph g --items 5", "--graph excludes --items"},
      {"--bags b --graph g", "--graph excludes --bags"},
      {"--graph g --bag-numbers no", "--bag-numbers requires --bags"},
      {"--bag-size 4 --items 8", "--items excludes --bag-size"},
      {"--skew few --groups 8", "--skew few excludes --groups"},
      {"--bags b --table-rows 8", "--bags excludes --table-rows"},
      {"--describe --csv c", "--describe excludes --csv"},
      {"--graph g.csv --csv g.csv", "'g.csv' is named twice, and would be overwritten"},
      {"--csv new --json ./new", "'new' is named twice, and would be overwritten"},
      {"--graph . --json ./", "'./' is named twice, and would be overwritten"},
  };
  for (const auto& fault : faults) EXPECT_EQ(error_of([&] { parse(fault.first); }), fault.second);
}

std::string cases_of(const std::string& line) {
  std::string names;
  for (const timed_case& which : choose_cases(parse(line + " --widths 4"))) names += name_of(which) + " ";
  return names;
}

TEST(cases, are_the_combinations_that_make_sense) {
  EXPECT_EQ(cases_of("--operations bag,gather --reducers max --types half,quantized8"),
            "bag/max/4/half gather/4/half bag/max/4/quantized8 ");
  EXPECT_EQ(cases_of("--operations csr,gather,plan --reducers sum,max"),
            "csr/sum/4 plan/sum/4 csr/max/4 plan/max/4 gather/4 ");
  EXPECT_EQ(cases_of("--bags b --reducers sum"), "bag/sum/4 weighted_bag/sum/4 ");
  EXPECT_EQ(cases_of("--operations gather --reducers sum"), "gather/4 ");
  EXPECT_EQ(cases_of("--families statistics --operations csr,softmax"),
            "csr/logsumexp/4 csr/variance/4 csr/stddev/4 csr/fuse/4 softmax/4 ");
  EXPECT_EQ(cases_of("--device cuda --reducers sum"),
            "scatter/sum/4 any_order/sum/4 coo/sum/4 csr/sum/4 plan/sum/4 gather/4 ");
}

TEST(cases, name_a_choice_that_goes_with_no_other) {
  EXPECT_TRUE(contains(error_of([] { cases_of("--types float,quantized8"); }), "the type quantized8 goes with none"));
  EXPECT_TRUE(contains(error_of([] { cases_of("--operations bag --reducers argmax"); }), "the operation bag goes"));
  EXPECT_TRUE(contains(error_of([] { cases_of("--operations bag --reducers sum,fuse"); }), "the reducer fuse goes"));
}

TEST(cases, that_are_not_built_are_named_once) {
  std::vector<timed_case> cases = choose_cases(parse("--operations csr,gather --reducers sum,min --widths 1,2"));
  EXPECT_TRUE(contains(drop_unbuilt(cases, [](const timed_case& which) { return which.reducer == reduction::sum; }),
                       "this build leaves out csr/min/float, gather/-/float; configure it with"));
  EXPECT_EQ(cases.size(), 2U);
}

TEST(kernels, of_the_patterns_go_to_one_part_each) {
  std::vector<std::size_t> keys;
  for (std::size_t part = 0; part < 2; ++part) {
    const kernel_choice own = choose_kernels("bag_backward/*/half gather/-/double bag_backward/sum/half", part, 2);
    keys.insert(keys.end(), own.keys.begin(), own.keys.begin() + own.size);
  }
  EXPECT_EQ(keys, (std::vector{kernel_key::number({operation::gather, std::nullopt, 1, element::float64}),
                               kernel_key::number({operation::bag_backward, reduction::sum, 1, element::half}),
                               kernel_key::number({operation::bag_backward, reduction::mean, 1, element::half})}));
}

}  // namespace
}  // namespace strew::bench
