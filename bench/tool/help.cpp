#include "tool/help.hpp"

#include <cstddef>
#include <iomanip>
#include <string>

#include "tool/operations.hpp"

namespace strew::bench {
namespace {

constexpr const char* flags = R"(Usage: strew-bench [options]

Times strew on a graph or on bags. Each edge is an item, a row of numbers; its target is its group, and its source a
row of a table. Every result is checked against a plain loop first. The floor of a case is the bytes that it must read
and write once, over the bandwidth measured in this run: that of the best streaming read loop, or on a GPU that of a
copy. A case that fits in cache, or writes much, can pass 100%.

Input from a file, gzipped or not:
  --graph FILE         an edge list (SNAP, CSV, TSV), a Matrix Market file, a .npy array of edges, or an index: a
                       .npy array, or text with one id in each line
  --columns S,T        the columns of the source and the target, from 1, where the file leaves it open
  --bipartite          sources and targets are different things, such as users and items: number each on their own
  --group-by END       source or target (default: target)
  --bags FILE          a bag of ids in each line, or in each row of a .npy matrix
  --bag-numbers WORD   yes or no: whether each line starts with its bag's number (default: if they count the lines)

Generated input (the default):
  --items N            edges (default: 500000)
  --groups M           nodes (default: 50000), or bags (default: 16384)
  --skew KIND          zipf (the default: exponent 0.8, or 1.05 for the ids of bags), uniform, hub (90% in one),
                       few (16 groups), or sparse (ten groups to an item)
  --bag-size K         bags of K ids, instead of a graph
  --table-rows R       (default: one for each node, or 1000000 for bags)

Cases (lists are separated by commas):
  --operations LIST    see below (default: scatter, coo, csr, plan and gather, with any_order on a GPU; for bags,
                       bag and weighted_bag)
  --reducers LIST      sum, mean, max, argmax (the default four), min, logsumexp, variance, stddev, or fuse (mean,
                       min, max and stddev in one pass)
  --families LIST      every operation and reducer of core, fused, statistics, backward, or all. The last four
                       reducers belong to statistics
  --types LIST         float (the default), double, half, bfloat16; for bag and weighted_bag also quantized8 and
                       quantized4
  --widths LIST        numbers in a row (default: 1,16,64,128)
  --device NAME        cpu (the default) or cuda. On a GPU, peers do the sums of floats too: cuSPARSE's SpMM, a plain
                       atomicAdd kernel, and at width 1 CUB's segmented reduce and Thrust's reduce_by_key
  --threads K          of the CPU (default: as many as the process may use)
  --bandwidth GB/S     take this bandwidth instead of measuring it

Output:
  --describe           print what was read, and stop
  --json FILE          also write Google Benchmark's JSON, which bench/chart.py draws
  --csv FILE           also write the table as CSV

Operations, with their reducers where they take only some:
)";

constexpr const char* examples = R"(
Examples:
  strew-bench --graph soc-Slashdot0902.txt.gz
  strew-bench --graph ratings.csv --columns 1,2 --bipartite --operations scatter,plan --reducers sum --widths 32
  strew-bench --graph edge_index.npy --families statistics,backward --widths 64 --json times.json
  strew-bench --bags retail.dat.gz --reducers sum --types float,half,quantized8 --widths 64
  strew-bench --bag-size 40 --skew uniform --operations bag,bag_backward --threads 8 --csv times.csv
  strew-bench --benchmark_filter='csr/max' --benchmark_repetitions=5

Google Benchmark's flags work too:
)";

std::string reducers_of(const operation_facts& op) {
  if (op.reducers == 0 || op.reducers == every_reducer) return {};
  std::string names;
  for (std::size_t k = 0; k < reduction_names.size(); ++k) {
    if ((op.reducers >> k & 1U) != 0) names.append(names.empty() ? " (" : ", ").append(reduction_names[k]);
  }
  return names + ")";
}

}  // namespace

void print_usage(std::ostream& out) {
  out << flags << std::left;
  for (const operation_facts& op : all_operations) {
    out << "  " << std::setw(12) << name_of(op.its_family) << std::setw(27) << op.name << op.summary << reducers_of(op)
        << '\n';
  }
  out << examples << std::flush;
}

}  // namespace strew::bench
