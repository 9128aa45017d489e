#include "support/edge_list.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/fields.hpp"
#include "support/lines.hpp"
#include "support/memory.hpp"
#include "support/node_id.hpp"

namespace strew::bench {
namespace {

// The count of SNAP's "# Nodes: 5 Edges: 7", among the comments that open the file.
std::optional<std::int64_t> stated_edge_count(text_file file) {
  std::optional<std::int64_t> count;
  fields words;
  while (!count && file.next() && content_of(file.line()).empty()) {
    split(file.line(), blanks, words);
    if (words.size() == 5 && words[1] == "Nodes:" && words[3] == "Edges:") count = parse_natural(words[4]);
  }
  if (count) require_memory(16 * static_cast<double>(*count), file.place() + ": a graph of this size");
  return count;
}

node_id read_id(const text_file& file, std::string_view field) {
  const auto id = parse_node_id(field);
  if (!id) file.fail(excerpt(field) + " is not an id, which is " + id_rule);
  return *id;
}

void read_edges(text_file& file, const edge_layout& layout, graph& result) {
  const std::string_view prefix = read_id(file, layout.first_id).prefix;
  const auto number_of = [&](std::string_view field) {
    const node_id id = read_id(file, field);
    if (id.prefix != prefix) {
      file.fail(excerpt(field) + " and the first id, " + excerpt(layout.first_id) +
                ", differ in their prefix; ids are read from columns " + std::to_string(layout.columns.source + 1) +
                " and " + std::to_string(layout.columns.target + 1) + " of " + excerpt(file.line()) +
                " (see --columns)");
    }
    return id.number;
  };
  fields row;
  do {
    const std::string_view line = content_of(file.line());
    if (line.empty()) continue;
    split(line, layout.separator, row);
    while (row.size() > layout.field_count && row.back().empty()) row.pop_back();
    if (row.size() != layout.field_count) {
      file.fail("the first edge has " + std::to_string(layout.field_count) + " fields, but " + excerpt(line) + " has " +
                std::to_string(row.size()) + "; if each line is a bag, pass --bags");
    }
    result.sources.ids.push_back(number_of(row[layout.columns.source]));
    result.targets.ids.push_back(number_of(row[layout.columns.target]));
  } while (file.next());
}

// Some lists open with an unmarked "NODES EDGES", which reads like an edge.
bool opens_with_counts(const graph& edges) {
  const auto largest_after_first = [](const grouping& end) {
    return *std::max_element(end.ids.begin() + 1, end.ids.end());
  };
  const std::int64_t others = edges.targets.item_count() - 1;
  return others > 0 && edges.targets.ids[0] == others &&
         edges.sources.ids[0] >= std::max(largest_after_first(edges.sources), largest_after_first(edges.targets));
}

}  // namespace

graph read_edge_list(text_file& file, std::optional<edge_columns> columns) {
  const auto stated_count = stated_edge_count(file);
  graph result;
  const edge_layout layout = find_layout(file, columns, result.notices);
  const std::int64_t first_line = file.line_number();
  read_edges(file, layout, result);

  if (!columns && layout.field_count == 2 && !stated_count && opens_with_counts(result)) {
    file.fail_at(first_line,
                 "this could be an edge, or the counts of nodes and edges; put # before it if it is the counts, "
                 "or pass --columns 1,2 if it is an edge");
  }
  // Not an error: published files differ on whether an undirected edge counts once or twice.
  if (stated_count && *stated_count != result.targets.item_count()) {
    result.notices.push_back("a comment states " + std::to_string(*stated_count) + " edges, but the file holds " +
                             std::to_string(result.targets.item_count()));
  }
  number_nodes(result);
  return result;
}

}  // namespace strew::bench
