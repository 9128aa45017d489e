#include "support/graph.hpp"

#include <algorithm>
#include <cstddef>

namespace strew::bench {

std::vector<std::int64_t> group_sizes(const grouping& groups) {
  std::vector<std::int64_t> sizes(static_cast<std::size_t>(groups.group_count));
  for (const std::int64_t id : groups.ids) ++sizes[static_cast<std::size_t>(id)];
  return sizes;
}

group_statistics statistics_of(const grouping& groups) {
  group_statistics result;
  for (const std::int64_t size : group_sizes(groups)) {
    result.largest = std::max(result.largest, size);
    if (size == 0) ++result.empty;
  }
  return result;
}

}  // namespace strew::bench
