#include "support/graph.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <utility>

namespace strew::bench {
namespace {

// Ids beyond it are keys or hashes: no table has that many rows, and the peers get 32-bit ids.
constexpr std::int64_t largest_row = std::numeric_limits<std::int32_t>::max() - 1;

// Where one end's ids stop this many times sooner than the other's, the two may well be different things.
constexpr std::int64_t lopsided_ratio = 4;

std::int64_t largest_id(const grouping& end) { return *std::max_element(end.ids.begin(), end.ids.end()); }

std::vector<std::int64_t> distinct(std::vector<std::int64_t> ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

// Replaces each id with its place in `nodes`, and returns the notice of that.
std::string renumber(std::initializer_list<grouping*> ends, const std::vector<std::int64_t>& nodes,
                     const std::string& what = "the ids") {
  for (grouping* end : ends) {
    end->group_count = static_cast<std::int64_t>(nodes.size());
    for (std::int64_t& id : end->ids) id = std::lower_bound(nodes.begin(), nodes.end(), id) - nodes.begin();
  }
  return what + " are sparse (" + std::to_string(nodes.size()) + " from " + std::to_string(nodes.front()) + " to " +
         std::to_string(nodes.back()) + "); renumbered them from 0";
}

void number_together(std::initializer_list<grouping*> ends, const std::string& what,
                     std::vector<std::string>& notices) {
  std::vector<std::int64_t> nodes;
  for (const grouping* end : ends) nodes.insert(nodes.end(), end->ids.begin(), end->ids.end());
  nodes = distinct(std::move(nodes));
  if (nodes.back() / 2 >= static_cast<std::int64_t>(nodes.size())) {
    notices.push_back(renumber(ends, nodes, what));
  } else {
    for (grouping* end : ends) end->group_count = nodes.back() + 1;
  }
}

}  // namespace

void number_nodes(graph& edges, node_sets sets) {
  if (sets == node_sets::two) {
    number_together({&edges.sources}, "the sources' ids", edges.notices);
    number_together({&edges.targets}, "the targets' ids", edges.notices);
    return;
  }
  number_together({&edges.sources, &edges.targets}, "the ids", edges.notices);
  const std::int64_t sources = largest_id(edges.sources) + 1;
  const std::int64_t targets = largest_id(edges.targets) + 1;
  if (std::max(sources, targets) <= lopsided_ratio * std::min(sources, targets)) return;
  edges.notices.push_back("the " + std::string(sources < targets ? "sources" : "targets") +
                          " are all among the first " + std::to_string(std::min(sources, targets)) + " of " +
                          std::to_string(edges.targets.group_count) +
                          " nodes; if the ends are different things, such as users and items, pass --bipartite");
}

void number_rows(grouping& rows, std::vector<std::string>& notices) {
  const std::int64_t largest = largest_id(rows);
  if (largest > largest_row) {
    notices.push_back(renumber({&rows}, distinct(rows.ids)));
  } else {
    rows.group_count = largest + 1;
  }
}

std::vector<std::int64_t> group_sizes(const grouping& groups) {
  std::vector<std::int64_t> sizes(static_cast<std::size_t>(groups.group_count));
  for (const std::int64_t id : groups.ids) ++sizes[static_cast<std::size_t>(id)];
  return sizes;
}

group_statistics statistics_of(const grouping& groups) {
  // Where groups outnumber the items, a count for each might not fit in memory.
  grouping used;
  const bool is_sparse = groups.group_count > groups.item_count() && !groups.ids.empty();
  if (is_sparse) renumber({&(used = groups)}, distinct(groups.ids));

  group_statistics result{0, groups.group_count};
  for (const std::int64_t size : group_sizes(is_sparse ? used : groups)) {
    result.largest = std::max(result.largest, size);
    if (size > 0) --result.empty;
  }
  return result;
}

}  // namespace strew::bench
