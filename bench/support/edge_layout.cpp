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

// The comma and blanks come late, because both also occur within numbers.
constexpr char separators[] = {'\t', ';', ',', '|', blanks};

constexpr std::size_t rows_to_compare = 16;

constexpr const char* how_to_mark_a_title = "; if it is a title, put # before it";
constexpr const char* how_to_choose = "choose the source and the target, as in --columns 1,2";

[[noreturn]] void fail_as_no_edge(const text_file& file, const char* ending) {
  file.fail(std::string("expected an edge, two ids that are each ") + id_rule + ", but found " + excerpt(file.line()) +
            ending);
}

// The fields of the next few lines that hold any.
std::vector<fields> rows_after(text_file file, char separator, std::size_t most) {
  std::vector<fields> rows;
  while (rows.size() < most && file.next()) {
    const std::string_view line = content_of(file.line());
    if (!line.empty()) split(line, separator, rows.emplace_back());
  }
  return rows;
}

std::vector<std::size_t> columns_with_ids(const fields& row) {
  std::vector<std::size_t> columns;
  for (std::size_t k = 0; k < row.size(); ++k) {
    if (parse_node_id(row[k])) columns.push_back(k);
  }
  return columns;
}

// The separator that shows two ids or more.
std::optional<char> find_separator(std::string_view line) {
  fields row;
  split(line, blanks, row);
  if (row.size() == 2 && columns_with_ids(row).size() == 2) return blanks;  // so that tabs and spaces may mix
  for (const char separator : separators) {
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

// pandas writes ",0,1" over a frame that has no names, which reads like an edge.
bool numbers_its_columns(const fields& row) {
  for (std::size_t k = 1; k < row.size(); ++k) {
    if (row[k] != std::to_string(k - 1)) return false;
  }
  return row.size() > 2 && row.front().empty();
}

std::size_t size_without_padding(const fields& row) {
  return static_cast<std::size_t>(
      row.rend() - std::find_if(row.rbegin(), row.rend(), [](std::string_view field) { return !field.empty(); }));
}

// A header need not have the separator of its edges, nor their empty fields at the end.
std::optional<edge_columns> columns_by_name(std::string_view header_line, const fields& row) {
  fields header;
  for (const char separator : separators) {
    split(header_line, separator, header);
    if (size_without_padding(header) > row.size() || size_without_padding(row) > header.size()) continue;
    const auto source = only_column_named(header, source_names);
    const auto target = only_column_named(header, target_names);
    if (source && target && !numbers_its_columns(header)) return edge_columns{*source, *target};
  }
  return std::nullopt;
}

// The only two ids of the row; or else the only two with a prefix, or the first two if they alone have no fraction.
std::optional<edge_columns> only_two_ids(const fields& row) {
  const std::vector<std::size_t> all = columns_with_ids(row);
  std::vector<std::size_t> prefixed;
  std::vector<std::size_t> whole;
  for (const std::size_t k : all) {
    if (row[k].find(':') != std::string_view::npos) prefixed.push_back(k);
    if (row[k].find('.') == std::string_view::npos) whole.push_back(k);
  }
  if (whole.size() == 2 && whole[1] != all[1]) whole.clear();
  for (const auto& candidates : {all, prefixed, whole}) {
    if (candidates.size() == 2) return edge_columns{candidates[0], candidates[1]};
  }
  return std::nullopt;
}

// Split at its commas, "1,234;5,678" would give the ids 1 and 678.
void require_one_separator(const text_file& file, const fields& row) {
  for (const std::string_view field : row) {
    const std::size_t inner = field.find_first_of(" \t;");
    if (inner == std::string_view::npos || !parse_natural(field.substr(0, inner))) continue;
    if (!parse_natural(trimmed(field.substr(inner + 1)))) continue;
    file.fail(excerpt(file.line()) + " has two kinds of separator between its numbers; an id is " + id_rule +
              ". If the line is as it should be, " + how_to_choose);
  }
}

// With an id missing from the first edge, a weight would pass for one in the whole file.
void require_no_ids_passed_over(const text_file& file, char separator, const fields& row, edge_columns chosen) {
  const std::vector<fields> later = rows_after(file, separator, rows_to_compare);
  for (std::size_t k = 0; k < chosen.target; ++k) {
    if (parse_node_id(row[k])) continue;
    const auto has_id = [k](const fields& other) { return k < other.size() && parse_natural(other[k]); };
    if (2 * static_cast<std::size_t>(std::count_if(later.begin(), later.end(), has_id)) <= later.size()) continue;
    file.fail("column " + std::to_string(k + 1) + " has " + excerpt(row[k]) +
              " here, and ids in the lines that follow; mend this line, or " + how_to_choose);
  }
}

// pandas and R leave the column of row numbers without a name.
bool has_row_numbers(std::string_view header_line, char separator, const fields& row) {
  fields header;
  split(header_line, separator, header);
  return header.size() == row.size() && header.front().empty() &&
         std::count(header.begin(), header.end(), std::string_view()) == 1 && columns_with_ids(row).size() > 2;
}

edge_columns choose_columns(const text_file& file, char separator, const fields& row,
                            const std::vector<std::string_view>& names) {
  for (auto line = names.rbegin(); line != names.rend(); ++line) {
    if (const auto named = columns_by_name(*line, row)) return *named;
  }
  fields candidates = row;
  if (!names.empty() && has_row_numbers(names.back(), separator, row)) candidates.front() = {};
  const auto chosen = only_two_ids(candidates);
  if (!chosen) {
    file.fail("more than two fields of " + excerpt(file.line()) + " could be ids; " + how_to_choose +
              ", or pass --bags if each line is a bag");
  }
  if (separator == ',') require_one_separator(file, row);
  require_no_ids_passed_over(file, separator, row, *chosen);
  return *chosen;
}

// A title may hold two numbers, as "Nodes: 5 Edges: 7" does. It starts with a word, and the next line is not like it.
bool is_title(const text_file& file, char separator) {
  const std::string_view line = content_of(file.line());
  fields row;
  split(line, separator, row);
  if (starts_like_number(line) || parse_node_id(row.front())) return false;
  const std::vector<fields> next = rows_after(file, separator, 1);
  return !next.empty() && (next[0].size() != row.size() || columns_with_ids(next[0]).size() < 2);
}

bool is_header_of_numbers(const text_file& file, char separator) {
  fields row;
  split(content_of(file.line()), separator, row);
  const std::vector<fields> next = rows_after(file, separator, 1);
  return numbers_its_columns(row) && !next.empty() && !next[0].front().empty();
}

edge_layout layout_of_edge(const text_file& file, char separator, const std::vector<std::string_view>& names,
                           std::optional<edge_columns> given) {
  fields row;
  split(content_of(file.line()), separator, row);
  const edge_columns columns = given ? *given : choose_columns(file, separator, row, names);
  const std::size_t needed = std::max(columns.source, columns.target) + 1;
  if (needed > row.size()) {
    file.fail("there is no column " + std::to_string(needed) + " in " + excerpt(file.line()));
  }
  return {separator, row.size(), columns, std::string(row[columns.source])};
}

}  // namespace

edge_layout find_layout(text_file& file, std::optional<edge_columns> columns, std::vector<std::string>& notices) {
  std::vector<text_file> headers;       // each stands at a line that was skipped
  std::vector<std::string_view> names;  // the last comment before any header, and the headers
  while (headers.size() <= max_header_lines && file.next()) {
    const std::string_view line = content_of(file.line());
    if (line.empty()) {
      if (headers.empty()) names = {trimmed(trimmed(file.line()).substr(1))};
      continue;
    }
    const auto separator = find_separator(line);
    if (separator && is_header_of_numbers(file, *separator)) {
      notices.push_back(skipped_header(file));
      names.push_back(line);
      continue;
    }
    if (separator && !is_title(file, *separator)) {
      edge_layout layout = layout_of_edge(file, *separator, names, columns);
      for (const text_file& header : headers) {
        if (is_damaged_edge(header.line(), layout)) fail_as_no_edge(header, how_to_mark_a_title);
        notices.push_back(skipped_header(header));
      }
      if (layout.field_count > 2 || layout.columns.source != 0) {
        notices.push_back("the source is column " + std::to_string(layout.columns.source + 1) +
                          " and the target column " + std::to_string(layout.columns.target + 1));
      }
      if (names.empty() && line == "0,1") {
        notices.emplace_back("took the first line, '0,1', as an edge; if it is pandas' header, put # before it");
      }
      return layout;
    }
    if (starts_like_number(line)) fail_as_no_edge(file, how_to_mark_a_title);
    headers.push_back(file);
    names.push_back(file.line());
  }
  if (headers.empty()) file.fail_whole("the file holds no edges");
  fail_as_no_edge(headers.front(), ", and no edge follows it");
}

}  // namespace strew::bench
