// A graph as the benchmarks see it: each edge is an item, and either of its ends can be its group.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace strew::bench {

struct grouping {
  std::vector<std::int64_t> ids;  // each in [0, group_count)
  std::int64_t group_count = 0;

  std::int64_t item_count() const { return static_cast<std::int64_t>(ids.size()); }
};

struct graph {
  grouping sources;
  grouping targets;
  std::vector<std::string> notices;  // each choice that the reader made, for the user to see
  bool has_sources = true;           // false for an index, whose sources are made up
};

// How many sets of nodes a graph has. A bipartite one, as of users and items, has two: source 7 is not target 7.
enum class node_sets { one, two };

// Sets both counts of groups. Ids stay as they are, unless fewer than half of those up to the largest occur; then they
// are renumbered in ascending order, with a notice. There must be an edge.
void number_nodes(graph& edges, node_sets sets);

// Sets the count of a table's or an output's rows. Many of those may be unused, so ids are renumbered only if one
// reaches 2^31 - 1.
void number_rows(grouping& rows, std::vector<std::string>& notices);

std::vector<std::int64_t> group_sizes(const grouping& groups);

struct group_statistics {
  std::int64_t largest = 0;
  std::int64_t empty = 0;
};

group_statistics statistics_of(const grouping& groups);

}  // namespace strew::bench
