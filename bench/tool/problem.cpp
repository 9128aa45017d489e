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

problem problem::in_features(std::int64_t its_features) const {
  const std::int64_t batch = (groups + its_features - 1) / its_features;
  const std::int64_t rows = (table_rows + its_features - 1) / its_features;
  grouping looked_up{sources, its_features * rows};
  for (std::size_t i = 0; i < sources.size(); ++i) looked_up.ids[i] = index[i] / batch * rows + sources[i] % rows;
  problem dealt({index, its_features * batch}, std::move(looked_up));
  dealt.features = its_features;
  for (std::int64_t& id : dealt.sorted_sources) id %= rows;
  return dealt;
}

}  // namespace strew::bench
