#pragma once

#include <optional>
#include <string>

#include "support/edge_layout.hpp"
#include "support/graph.hpp"
#include "support/text_file.hpp"

namespace strew::bench {

// Reads a Matrix Market file, an edge list or an index, told apart by their contents. `columns` says which fields of an
// edge list hold the ids. Throws input_error, with the file, the line and the cause, unless there is one clear reading.
graph read_graph(text_file file, std::optional<edge_columns> columns = std::nullopt, node_sets sets = node_sets::one);

// These also take a .npy file: see graph_of.
graph parse_graph(const std::string& name, std::string bytes, std::optional<edge_columns> columns = std::nullopt,
                  node_sets sets = node_sets::one);
graph read_graph(const std::string& path, std::optional<edge_columns> columns = std::nullopt,
                 node_sets sets = node_sets::one);

}  // namespace strew::bench
