// The data of the cases, in host memory, and the plain loops that say what the results must be.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/graph.hpp"
#include "tool/cases.hpp"

namespace strew::bench {

// One grouping in each of its forms. The sorted forms apply the sorted ids to the same rows.
struct problem {
  problem(grouping unsorted, std::int64_t largest_width);

  std::int64_t items;
  std::int64_t groups;
  std::vector<std::int64_t> index;
  std::vector<std::int64_t> sorted_index;
  std::vector<std::int64_t> offsets;
  std::vector<float> values;  // its first rows, at any width, are the items or the rows to gather
};

// Roughly the most that a problem and one case on it hold at a time.
double peak_bytes(const grouping& groups, std::int64_t largest_width);

struct results {
  std::vector<float> values;
  std::vector<std::int64_t> positions;  // only for argmax
};

// Of the right sizes, and holding nothing that is a result, so that an element left unwritten fails the check.
results blank_results(const problem& data, const timed_case& which);

// The first difference from a plain loop, in words, if there is one.
std::optional<std::string> find_mismatch(const problem& data, const timed_case& which, const results& actual);

}  // namespace strew::bench
