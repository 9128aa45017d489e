// What an array of ids stands for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/edge_layout.hpp"
#include "support/graph.hpp"
#include "support/npy.hpp"

namespace strew::bench {

// A graph whose targets are the ids, and whose sources are made up. `notice` says why the file was read as an index.
graph index_of(std::vector<std::int64_t> ids, const std::string& notice);

// Shapes (2, E) and (E, 2) are edges, and so is any matrix whose `columns` are given. A vector, or an array of more
// than two axes, is an index. Any other matrix is refused, since it has several readings.
graph graph_of(const std::string& name, id_array array, std::optional<edge_columns> columns, node_sets sets);

// Each row of a matrix is a bag.
graph bags_of(const std::string& name, id_array array);

}  // namespace strew::bench
