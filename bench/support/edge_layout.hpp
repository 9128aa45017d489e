// How the lines of an edge list are written. The first edge decides, and every other must match it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/text_file.hpp"

namespace strew::bench {

// Counted from 0.
struct edge_columns {
  std::size_t source;
  std::size_t target;
};

struct edge_layout {
  char separator;
  std::size_t field_count;
  edge_columns columns;
  std::string first_source;  // every id must have its prefix,
  std::string first_target;  // but the targets of a bipartite graph have that of this one
};

// Skips titles and headers, and leaves the file at its first edge. Tells `notices` what it skipped and chose.
edge_layout find_layout(text_file& file, std::optional<edge_columns> columns, std::vector<std::string>& notices);

}  // namespace strew::bench
