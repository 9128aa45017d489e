#include "support/edge_layout.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>

#include "support/fields.hpp"
#include "support/lines.hpp"
#include "support/node_id.hpp"

namespace strew::bench {
namespace {

constexpr std::string_view source_names[] = {"source", "src", "from", "fromnode", "u", "1", "node1"};
constexpr std::string_view target_names[] = {"target", "dst", "to", "tonode", "v", "2", "node2", "dest", "destination"};

constexpr const char* how_to_mark_a_title = "; if it is a title, put # before it";

[[noreturn]] void fail_as_no_edge(const text_file& file, const char* ending) {
  file.fail(std::string("expected an edge, two ids that are each ") + id_rule + ", but found " + excerpt(file.line()) +
            ending);
}

std::vector<std::size_t> columns_with_ids(const fields& row) {
  std::vector<std::size_t> columns;
  for (std::size_t k = 0; k < row.size(); ++k) {
    if (parse_node_id(row[k])) columns.push_back(k);
  }
  return columns;
}

// The separator that shows two ids or more. The comma and blanks come late, because both also occur within numbers.
std::optional<char> find_separator(std::string_view line) {
  fields row;
  split(line, blanks, row);
  if (row.size() == 2 && columns_with_ids(row).size() == 2) return blanks;  // so that tabs and spaces may mix
  for (const char separator : {'\t', ';', ',', '|', blanks}) {
    split(line, separator, row);
    if (columns_with_ids(row).size() >= 2) return separator;
  }
  return std::nullopt;
}

// A line such as "NaN,7", which is laid out like an edge and has one of its ids, must not pass for a header.
bool is_damaged_edge(std::string_view line, const edge_layout& layout) {
  fields row;
  split(content_of(line), layout.separator, row);
  if (row.size() != layout.field_count) split(content_of(line), '\t', row);
  return row.size() == layout.field_count &&
         (parse_node_id(row[layout.columns.source]) || parse_node_id(row[layout.columns.target]));
}

// "Source ID", "source_id" and "source" are one name, and so are "id_1" and "1".
std::string plain_name(std::string_view field) {
  std::string name = lower_case(field);
  name.erase(std::remove_if(name.begin(), name.end(), [](unsigned char c) { return !std::isalnum(c); }), name.end());
  if (ends_with(name, "id")) name.resize(name.size() - 2);
  if (starts_with(name, "id")) name.erase(0, 2);
  return name;
}

template <class Names>
std::optional<std::size_t> only_column_named(const fields& header, const Names& names) {
  std::optional<std::size_t> found;
  for (std::size_t k = 0; k < header.size(); ++k) {
    if (std::find(std::begin(names), std::end(names), plain_name(header[k])) == std::end(names)) continue;
    if (found) return std::nullopt;
    found = k;
  }
  return found;
}

std::optional<edge_columns> columns_by_name(std::string_view header_line, char separator, std::size_t field_count) {
  fields header;
  split(header_line, separator, header);
  const auto source = only_column_named(header, source_names);
  const auto target = only_column_named(header, target_names);
  if (header.size() != field_count || !source || !target) return std::nullopt;
  return edge_columns{*source, *target};
}

// The only two ids of the row; or else the only two with a prefix, or the only two without a fraction.
std::optional<edge_columns> columns_by_content(const fields& row) {
  const std::vector<std::size_t> all = columns_with_ids(row);
  std::vector<std::size_t> prefixed;
  std::vector<std::size_t> whole;
  for (const std::size_t k : all) {
    if (row[k].find(':') != std::string_view::npos) prefixed.push_back(k);
    if (row[k].find('.') == std::string_view::npos) whole.push_back(k);
  }
  for (const auto& candidates : {all, prefixed, whole}) {
    if (candidates.size() == 2) return edge_columns{candidates[0], candidates[1]};
  }
  return std::nullopt;
}

// A title may hold two numbers, as "Nodes: 5 Edges: 7" does. It starts with a word, and the next line is not like it.
bool is_title(const text_file& file, char separator) {
  const std::string_view line = content_of(file.line());
  fields row;
  split(line, separator, row);
  if (starts_like_number(line) || parse_node_id(row.front())) return false;
  const std::size_t field_count = row.size();
  for (text_file ahead = file; ahead.next();) {
    const std::string_view next = content_of(ahead.line());
    if (next.empty()) continue;
    split(next, separator, row);
    return row.size() != field_count || columns_with_ids(row).size() < 2;
  }
  return false;
}

edge_layout layout_of_edge(const text_file& file, char separator, std::string_view header,
                           std::optional<edge_columns> columns) {
  fields row;
  split(content_of(file.line()), separator, row);
  if (!columns) columns = columns_by_name(header, separator, row.size());
  if (!columns) columns = columns_by_content(row);
  if (!columns) {
    file.fail(
        "more than two fields of " + excerpt(file.line()) +
        " could be ids; choose the source and the target, as in --columns 1,2, or pass --bags if each line is a bag");
  }
  const std::size_t needed = std::max(columns->source, columns->target) + 1;
  if (needed > row.size()) {
    file.fail("there is no column " + std::to_string(needed) + " in " + excerpt(file.line()));
  }
  return {separator, row.size(), *columns, std::string(row[columns->source])};
}

}  // namespace

edge_layout find_layout(text_file& file, std::optional<edge_columns> columns, std::vector<std::string>& notices) {
  std::vector<text_file> headers;  // each stands at a line that was skipped
  std::string_view names;          // the last header or, failing that, the last comment
  while (headers.size() <= max_header_lines && file.next()) {
    const std::string_view line = content_of(file.line());
    if (line.empty()) {
      if (headers.empty()) names = trimmed(trimmed(file.line()).substr(1));
      continue;
    }
    if (const auto separator = find_separator(line); separator && !is_title(file, *separator)) {
      edge_layout layout = layout_of_edge(file, *separator, names, columns);
      for (const text_file& header : headers) {
        if (is_damaged_edge(header.line(), layout)) fail_as_no_edge(header, how_to_mark_a_title);
        notices.push_back(skipped_header(header));
      }
      if (layout.field_count > 2 || layout.columns.source != 0) {
        notices.push_back("the source is column " + std::to_string(layout.columns.source + 1) +
                          " and the target column " + std::to_string(layout.columns.target + 1));
      }
      return layout;
    }
    if (starts_like_number(line)) fail_as_no_edge(file, how_to_mark_a_title);
    headers.push_back(file);
    names = file.line();
  }
  if (headers.empty()) file.fail_whole("the file holds no edges");
  fail_as_no_edge(headers.front(), ", and no edge follows it");
}

}  // namespace strew::bench
