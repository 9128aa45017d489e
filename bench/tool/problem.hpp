// The ids that all cases share, in host memory.
#pragma once

#include <cstdint>
#include <vector>

#include "support/graph.hpp"
#include "tool/cases.hpp"

namespace strew::bench {

// One grouping in each of its forms. The sorted forms apply the sorted ids to the same rows of items.
struct problem {
  // `looked_up` has each item's row of the table, for the operations that have one.
  explicit problem(grouping unsorted, grouping looked_up = {});

  // Deals the groups out to features, in order, with empty ones to fill the last. Each feature gets an equal part of
  // the table, around which its ids wrap.
  problem in_features(std::int64_t its_features) const;

  problem_size size() const { return {items, groups, table_rows, empty_groups, unused_rows, features}; }
  std::int64_t count(std::int64_t group) const { return offsets.data()[group + 1] - offsets.data()[group]; }

  std::int64_t items;
  std::int64_t groups;
  std::int64_t table_rows;
  std::int64_t empty_groups = 0;
  std::int64_t unused_rows;
  std::int64_t features = 1;
  std::vector<std::int64_t> index;
  std::vector<std::int64_t> sorted_index;
  std::vector<std::int64_t> offsets;
  std::vector<std::int64_t> sources;
  std::vector<std::int64_t> sorted_sources;  // group by group, and counted from the start of the feature's part
};

}  // namespace strew::bench
