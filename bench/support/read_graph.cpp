#include "support/read_graph.hpp"

#include <utility>

#include "support/array_graph.hpp"
#include "support/edge_list.hpp"
#include "support/index_list.hpp"
#include "support/matrix_market.hpp"

namespace strew::bench {

graph read_graph(text_file file, std::optional<edge_columns> columns, node_sets sets) {
  const bool is_matrix = is_matrix_market(file);
  if (is_matrix && columns) file.fail_whole("--columns is for edge lists, and this is a Matrix Market file");
  if (is_matrix && sets == node_sets::two)
    file.fail_whole("a Matrix Market file states its shape; leave out --bipartite");
  if (!is_matrix && !columns && is_index_list(file)) return read_index_list(file);
  graph result = is_matrix ? read_matrix_market(file) : read_edge_list(file, columns, sets);
  if (result.targets.ids.empty()) file.fail_whole("the file holds no edges, so nothing that could be an index");
  return result;
}

graph parse_graph(const std::string& name, std::string bytes, std::optional<edge_columns> columns, node_sets sets) {
  if (is_npy(bytes)) return graph_of(name, read_npy(name, bytes), columns, sets);
  return read_graph(text_file(name, std::move(bytes)), columns, sets);
}

graph read_graph(const std::string& path, std::optional<edge_columns> columns, node_sets sets) {
  return parse_graph(path, read_bytes(path), columns, sets);
}

}  // namespace strew::bench
