#include "support/array_graph.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "support/generate.hpp"

namespace strew::bench {
namespace {

[[noreturn]] void fail(const std::string& name, const id_array& array, const std::string& cause) {
  throw input_error(name + ": an array of shape " + shape_text(array.shape) + " " + cause);
}

graph array_as_index(id_array array) {
  return index_of(std::move(array.ids), "the array, of shape " + shape_text(array.shape) + ", is taken as an index" +
                                            (array.shape.size() > 2 ? " in row-major order" : ""));
}

graph edges_of(const id_array& array, bool edges_are_rows, edge_columns ends, node_sets sets) {
  const auto rows = static_cast<std::size_t>(array.shape[0]);
  const auto columns = static_cast<std::size_t>(array.shape[1]);
  graph result;
  for (std::size_t edge = 0; edge < (edges_are_rows ? rows : columns); ++edge) {
    const auto id = [&](std::size_t end) {
      return array.ids[edges_are_rows ? edge * columns + end : end * columns + edge];
    };
    result.sources.ids.push_back(id(ends.source));
    result.targets.ids.push_back(id(ends.target));
  }
  const std::string line = edges_are_rows ? " column " : " row ";
  result.notices.push_back("the source is" + line + std::to_string(ends.source + 1) + " and the target" + line +
                           std::to_string(ends.target + 1) + " of an array of shape " + shape_text(array.shape));
  number_nodes(result, sets);
  return result;
}

}  // namespace

graph index_of(std::vector<std::int64_t> ids, const std::string& notice) {
  graph result;
  result.has_sources = false;
  result.targets.ids = std::move(ids);
  result.notices.push_back(notice + "; operations that look rows up get random ids");
  number_rows(result.targets, result.notices);
  result.sources = random_sources(result.targets.item_count(), result.targets.group_count);
  return result;
}

graph graph_of(const std::string& name, id_array array, std::optional<edge_columns> columns, node_sets sets) {
  const bool is_matrix = array.shape.size() == 2;
  if (columns) {
    const std::size_t needed = std::max(columns->source, columns->target) + 1;
    if (!is_matrix || needed > static_cast<std::size_t>(array.shape[1])) {
      fail(name, array, "has no column " + std::to_string(needed));
    }
    if (array.shape[0] == 2 && array.shape[1] > 2) {
      fail(name, array, "has an edge in each column; leave out --columns, and see --group-by");
    }
    return edges_of(array, true, *columns, sets);
  }
  if (!is_matrix) return array_as_index(std::move(array));
  const std::int64_t rows = array.shape[0];
  const std::int64_t width = array.shape[1];
  if (rows == 2 && width == 2) {
    fail(name, array, "could have an edge in each row or in each column; if in each row, pass --columns 1,2");
  }
  if (rows == 1 || width == 1) return array_as_index(std::move(array));
  if (rows == 2 || width == 2) return edges_of(array, width == 2, {0, 1}, sets);
  fail(name, array, "has several readings; pass --columns if each row is an edge, or --bags if each row is a bag");
}

graph bags_of(const std::string& name, id_array array) {
  if (array.shape.size() != 2) fail(name, array, "does not have a bag in each row; an index goes after --graph");
  graph result;
  result.sources.ids = std::move(array.ids);
  result.targets = equal_groups(array.shape[0], array.shape[1]);
  number_rows(result.sources, result.notices);
  return result;
}

}  // namespace strew::bench
