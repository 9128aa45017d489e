#include "support/read_graph.hpp"

#include <utility>

#include "support/array_graph.hpp"
#include "support/edge_list.hpp"
#include "support/matrix_market.hpp"

namespace strew::bench {

graph read_graph(text_file file, std::optional<edge_columns> columns) {
  const bool is_matrix = is_matrix_market(file);
  if (is_matrix && columns) file.fail_whole("--columns is for edge lists, and this is a Matrix Market file");
  graph result = is_matrix ? read_matrix_market(file) : read_edge_list(file, columns);
  if (result.targets.ids.empty()) file.fail_whole("the file holds no edges, so nothing that could be an index");
  return result;
}

graph parse_graph(const std::string& name, std::string bytes, std::optional<edge_columns> columns) {
  if (is_npy(bytes)) return graph_of(name, read_npy(name, bytes), columns);
  return read_graph(text_file(name, std::move(bytes)), columns);
}

graph read_graph(const std::string& path, std::optional<edge_columns> columns) {
  return parse_graph(path, read_bytes(path), columns);
}

}  // namespace strew::bench
