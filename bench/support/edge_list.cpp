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

// The columns, written as --columns takes them.
std::string columns_flag(edge_columns columns) {
  return "--columns " + std::to_string(columns.source + 1) + "," + std::to_string(columns.target + 1);
}

// Refuses a quoted field that goes on in the next line, since its rest could pass for an edge.
void require_closed_quotes(const text_file& file, const fields& row) {
  const std::string_view last = row.back();
  if (!starts_with(last, "\"") || std::count(last.begin(), last.end(), '"') % 2 == 0) return;
  file.fail("the quote of " + excerpt(last) + " stays open; an edge must be on one line");
}

// Reads the remaining lines as edges. Each must have the fields of the first, unless the user chose the columns.
void read_edges(text_file& file, const edge_layout& layout, bool are_columns_given, node_sets sets, graph& result) {
  const std::string& first_target = sets == node_sets::two ? layout.first_target : layout.first_source;
  const std::string_view source_prefix = read_id(file, layout.first_source).prefix;
  const std::string_view target_prefix = read_id(file, first_target).prefix;
  const auto number_of = [&](std::string_view field, std::string_view prefix, const std::string& first_id) {
    const node_id id = read_id(file, field);
    if (id.prefix != prefix) {
      file.fail(excerpt(field) + " and the first id, " + excerpt(first_id) +
                ", differ in their prefix; ids are read from columns " + std::to_string(layout.columns.source + 1) +
                " and " + std::to_string(layout.columns.target + 1) + " of " + excerpt(file.line()) +
                " (see --columns and --bipartite)");
    }
    return id.number;
  };
  bool is_ragged = false;
  fields row;
  do {
    const std::string_view line = content_of(file.line());
    if (line.empty()) continue;
    split(line, layout.separator, row);
    require_closed_quotes(file, row);
    while (row.size() > layout.field_count && row.back().empty()) row.pop_back();
    const bool has_both_ends = row.size() > std::max(layout.columns.source, layout.columns.target);
    if (row.size() != layout.field_count && !(is_ragged && has_both_ends)) {
      const std::string difference = "the first edge has " + std::to_string(layout.field_count) + " fields, but " +
                                     excerpt(line) + " has " + std::to_string(row.size());
      if (!has_both_ends || !are_columns_given) {
        file.fail(difference + "; if each line is a bag, pass --bags" +
                  (has_both_ends ? ", or if the other fields do not matter, " + columns_flag(layout.columns) : ""));
      }
      result.notices.push_back("from line " + std::to_string(file.line_number()) + " the lines differ: " + difference);
      is_ragged = true;
    }
    result.sources.ids.push_back(number_of(row[layout.columns.source], source_prefix, layout.first_source));
    result.targets.ids.push_back(number_of(row[layout.columns.target], target_prefix, first_target));
  } while (file.next());
}

// Whether the first edge could be an unmarked "NODES EDGES" or "ROWS COLUMNS ENTRIES", with which some lists open.
bool opens_with_counts(const graph& edges, const fields& first_row) {
  const auto largest_after_first = [](const grouping& end) {
    return *std::max_element(end.ids.begin() + 1, end.ids.end());
  };
  const std::int64_t others = edges.targets.item_count() - 1;
  if (others == 0 || edges.sources.ids[0] < largest_after_first(edges.sources)) return false;
  const std::int64_t largest_target = largest_after_first(edges.targets);
  if (edges.targets.ids[0] == others && edges.sources.ids[0] >= largest_target) return true;
  return first_row.size() == 3 && parse_natural(first_row[2]) == others && edges.targets.ids[0] >= largest_target;
}

}  // namespace

graph read_edge_list(text_file& file, std::optional<edge_columns> columns, node_sets sets) {
  const auto stated_count = stated_edge_count(file);
  graph result;
  const edge_layout layout = find_layout(file, columns, result.notices);
  const std::int64_t first_line = file.line_number();
  fields first_row;
  split(content_of(file.line()), layout.separator, first_row);
  read_edges(file, layout, columns.has_value(), sets, result);

  if (!stated_count && opens_with_counts(result, first_row)) {
    const std::string doubt = "the counts of nodes and edges; put # before it if it is the counts";
    if (!columns)
      file.fail_at(first_line, "this could be an edge, or " + doubt + ", or pass " + columns_flag(layout.columns) +
                                   " if it is an edge");
    result.notices.push_back("took line " + std::to_string(first_line) + " as an edge, but it could be " + doubt);
  }
  // Not an error: published files differ on whether an undirected edge counts once or twice.
  if (stated_count && *stated_count != result.targets.item_count()) {
    result.notices.push_back("a comment states " + std::to_string(*stated_count) + " edges, but the file holds " +
                             std::to_string(result.targets.item_count()));
  }
  number_nodes(result, sets);
  return result;
}

}  // namespace strew::bench
