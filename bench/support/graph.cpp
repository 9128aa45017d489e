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

std::vector<std::int64_t> distinct(std::vector<std::int64_t> ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

// Replaces each id with its place in `nodes`, and returns the notice of that.
std::string renumber(std::initializer_list<grouping*> ends, const std::vector<std::int64_t>& nodes) {
  for (grouping* end : ends) {
    end->group_count = static_cast<std::int64_t>(nodes.size());
    for (std::int64_t& id : end->ids) id = std::lower_bound(nodes.begin(), nodes.end(), id) - nodes.begin();
  }
  return "the ids are sparse (" + std::to_string(nodes.size()) + " from " + std::to_string(nodes.front()) + " to " +
         std::to_string(nodes.back()) + "); renumbered them from 0";
}

}  // namespace

void number_nodes(graph& edges) {
  std::vector<std::int64_t> nodes = edges.sources.ids;
  nodes.insert(nodes.end(), edges.targets.ids.begin(), edges.targets.ids.end());
  nodes = distinct(std::move(nodes));
  if (nodes.back() / 2 >= static_cast<std::int64_t>(nodes.size())) {
    edges.notices.push_back(renumber({&edges.sources, &edges.targets}, nodes));
  } else {
    edges.sources.group_count = edges.targets.group_count = nodes.back() + 1;
  }
}

void number_rows(grouping& rows, std::vector<std::string>& notices) {
  const std::int64_t largest = *std::max_element(rows.ids.begin(), rows.ids.end());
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
