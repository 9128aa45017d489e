#pragma once

#include <optional>

#include "support/edge_layout.hpp"
#include "support/graph.hpp"
#include "support/text_file.hpp"

namespace strew::bench {

// An edge a line: SNAP, CSV, TSV and their kin. Its ids go through number_nodes.
graph read_edge_list(text_file& file, std::optional<edge_columns> columns, node_sets sets);

}  // namespace strew::bench
