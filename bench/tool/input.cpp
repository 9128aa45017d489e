#include "tool/input.hpp"

#include <algorithm>
#include <utility>

#include "support/fields.hpp"
#include "support/generate.hpp"
#include "support/memory.hpp"
#include "support/read_bags.hpp"
#include "support/read_graph.hpp"
#include "tool/progress.hpp"

namespace strew::bench {
namespace {

constexpr double graph_exponent = 0.8;
constexpr double bag_exponent = 1.05;
constexpr double hub_share = 0.9;
constexpr std::int64_t default_items = 500'000;
constexpr std::int64_t default_groups = 50'000;
constexpr std::int64_t few_groups = 16;
constexpr std::int64_t sparse_groups_per_item = 10;
constexpr std::int64_t default_bags = 16'384;
constexpr std::int64_t default_table_rows = 1'000'000;

std::int64_t product_that_fits(std::int64_t a, std::int64_t b) {
  require_memory(8 * static_cast<double>(a) * static_cast<double>(b), "the generated ids");
  return a * b;
}

input generate(const arguments& args) {
  const problem_size size = generated_size(args);
  const bool is_zipf = args.spread == skew::zipf;
  const bool has_hub = args.spread == skew::hub;
  const auto draw = [&](std::int64_t count, double exponent) {
    return is_zipf ? power_law(size.items, count, exponent) : uniform(size.items, count, has_hub ? hub_share : 0);
  };
  const auto kind = [&](const std::string& exponent) {
    return is_zipf ? "power law with exponent " + exponent : has_hub ? "uniform but for a hub" : "uniform";
  };
  if (args.bag_size) {
    return {{draw(size.table_rows, bag_exponent), equal_groups(size.groups, *args.bag_size), {}},
            "generated, ids " + kind(decimal(bag_exponent, 2))};
  }
  return {{random_sources(size.items, size.table_rows), draw(size.groups, graph_exponent), {}},
          "generated, " + kind(decimal(graph_exponent, 1))};
}

}  // namespace

problem_size generated_size(const arguments& args) {
  problem_size size{args.items.value_or(default_items),
                    args.groups.value_or(args.bag_size ? default_bags : default_groups), 0};
  if (args.bag_size) size.items = product_that_fits(size.groups, *args.bag_size);
  if (args.spread == skew::few) size.groups = few_groups;
  if (args.spread == skew::sparse) size.groups = product_that_fits(size.items, sparse_groups_per_item);
  size.table_rows = args.table_rows.value_or(args.bag_size ? default_table_rows : size.groups);
  require_memory(
      32 * static_cast<double>(size.items) + 16 * static_cast<double>(std::max(size.groups, size.table_rows)),
      "the generated ids");
  return size;
}

input load(const arguments& args) {
  const std::optional<std::string>& path = args.input_path();
  const progress shown(path ? "reading " + *path : "generating ids");
  if (!path) return generate(args);

  const node_sets sets = args.is_bipartite ? node_sets::two : node_sets::one;
  input read{args.bags_path ? read_bags(*path, args.are_bags_numbered) : read_graph(*path, args.columns, sets), *path};
  if (args.bags_path) return read;
  if (!read.edges.has_sources) {
    if (args.group_by_source) throw input_error(*path + ": an index has no sources to group by");
    if (args.is_bipartite) throw input_error(*path + ": an index has one end; leave out --bipartite");
    return read;
  }
  if (args.group_by_source) std::swap(read.edges.sources, read.edges.targets);
  read.origin += args.group_by_source ? ", grouped by source" : ", grouped by target";
  return read;
}

std::string describe_groups(const grouping& targets) {
  const group_statistics statistics = statistics_of(targets);
  const double empty_share = static_cast<double>(statistics.empty) / static_cast<double>(targets.group_count);
  return std::to_string(targets.item_count()) + " items, " + std::to_string(targets.group_count) + " groups, largest " +
         std::to_string(statistics.largest) + ", " + decimal(100 * empty_share, 1) + "% empty (" +
         std::to_string(statistics.empty) + ")";
}

std::string describe_table(const grouping& sources) {
  const group_statistics statistics = statistics_of(sources);
  return std::to_string(sources.group_count) + " rows, " + std::to_string(sources.group_count - statistics.empty) +
         " of them used, the commonest " + std::to_string(statistics.largest) + " times";
}

}  // namespace strew::bench
