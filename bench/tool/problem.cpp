#include "tool/problem.hpp"

#include <cstddef>
#include <utility>

namespace strew::bench {

problem::problem(grouping unsorted, grouping looked_up)
    : items(unsorted.item_count()),
      groups(unsorted.group_count),
      table_rows(looked_up.group_count),
      unused_rows(statistics_of(looked_up).empty),
      offsets{0},
      sources(std::move(looked_up.ids)),
      sorted_sources(sources.size()) {
  sorted_index.reserve(unsorted.ids.size());
  for (const std::int64_t size : group_sizes(unsorted)) {
    sorted_index.insert(sorted_index.end(), static_cast<std::size_t>(size),
                        static_cast<std::int64_t>(offsets.size()) - 1);
    offsets.push_back(offsets.back() + size);
    if (size == 0) ++empty_groups;
  }
  index = std::move(unsorted.ids);

  std::vector<std::int64_t> next = offsets;
  for (std::size_t i = 0; i < sources.size(); ++i) sorted_sources.data()[next.data()[index[i]]++] = sources[i];
}

}  // namespace strew::bench
