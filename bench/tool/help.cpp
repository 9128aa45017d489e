#include "tool/help.hpp"

#include <cstddef>
#include <iomanip>
#include <string>

#include "tool/arguments.hpp"
#include "tool/operations.hpp"

namespace strew::bench {
namespace {

constexpr const char* introduction = R"(Usage: strew-bench [options]

Times strew on a graph or on bags. Each edge is an item, a row of numbers; its target is its group, and its source a
row of a table. Every result is checked against a plain loop first. The floor of a case is the bytes that it must read
and write once, over the bandwidth measured in this run: that of the best streaming read loop, or on a GPU that of a
copy. A case that fits in cache, or writes much, can pass 100%.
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
  out << introduction << describe_flags() << "\nOperations, with their reducers where they take only some:\n"
      << std::left;
  for (const operation_facts& op : all_operations) {
    out << "  " << std::setw(12) << name_of(op.its_family) << std::setw(27) << op.name << op.summary << reducers_of(op)
        << '\n';
  }
  out << examples << std::flush;
}

}  // namespace strew::bench
