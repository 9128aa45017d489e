// The graph or the bags that the flags ask for.
#pragma once

#include <string>

#include "support/graph.hpp"
#include "tool/arguments.hpp"

namespace strew::bench {

struct input {
  graph edges;  // the targets are the groups
  std::string origin;
};

// The size of the input that the flags would generate. Throws if its ids alone cannot fit in memory.
problem_size generated_size(const arguments& args);

input load(const arguments& args);

// "5429 items, 2708 groups, largest 5, 17.9% empty"
std::string describe_groups(const grouping& targets);

// "2708 rows, 1565 of them used, the commonest 166 times"
std::string describe_table(const grouping& sources);

}  // namespace strew::bench
