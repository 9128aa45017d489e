#include "support/edge_layout.hpp"

#include <algorithm>

#include "support/column_names.hpp"
#include "support/fields.hpp"
#include "support/lines.hpp"
#include "support/node_id.hpp"

namespace strew::bench {
namespace {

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

// Whether a line is laid out like an edge and has one of its ids, as "NaN,7" does. It must not pass for a header.
bool is_damaged_edge(std::string_view line, const edge_layout& layout) {
  fields row;
  split(content_of(line), layout.separator, row);
  if (row.size() != layout.field_count) split(content_of(line), '\t', row);
  return row.size() == layout.field_count &&
         (parse_node_id(row[layout.columns.source]) || parse_node_id(row[layout.columns.target]));
}

// Whether a line only numbers its columns. pandas writes such a header, "0,1" or ",0,1", and it reads like an edge.
bool numbers_its_columns(std::string_view line, char separator, std::size_t unnamed) {
  fields row;
  split(line, separator, row);
  for (std::size_t k = 0; k < row.size(); ++k) {
    if (row[k] != (k < unnamed ? "" : std::to_string(k - unnamed))) return false;
  }
  return true;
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

// Refuses a row with a second kind of separator. Split at its commas, "1,234;5,678" would give the ids 1 and 678.
void require_one_separator(const text_file& file, const fields& row) {
  for (const std::string_view field : row) {
    const std::size_t inner = field.find_first_of(" \t;");
    if (inner == std::string_view::npos || !parse_natural(field.substr(0, inner))) continue;
    if (!parse_natural(trimmed(field.substr(inner + 1)))) continue;
    file.fail(excerpt(file.line()) + " has two kinds of separator between its numbers; an id is " + id_rule +
              ". If the line is as it should be, " + how_to_choose);
  }
}

// Refuses a choice of columns that skips a column of ids. If the first edge lacked an id, a weight would otherwise be
// taken for one in the whole file.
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

// Whether the first column holds row numbers, which pandas and R leave without a name.
bool has_row_numbers(const column_names& header) {
  const fields& names = header.names;
  return names.front().empty() && std::count(names.begin(), names.end(), std::string_view()) == 1;
}

// Corrects the chosen columns by a header that does not name both ends. It can swap them, or show that they are wrong.
edge_columns heed_names(const text_file& file, const column_names& header, edge_columns chosen) {
  for (std::size_t k = 0; k < header.names.size(); ++k) {
    const column_role role = role_of(header.names[k]);
    const auto fail = [&](const char* cause) {
      file.fail("column " + std::to_string(k + 1) + " is named " + excerpt(header.names[k]) + cause + "; an id is " +
                id_rule + ". If the line is as it should be, " + how_to_choose);
    };
    const bool is_chosen = k == chosen.source || k == chosen.target;
    if (is_chosen && role == column_role::measure) fail(", and the line has no two ids without it");
    if (!is_chosen && (role == column_role::source || role == column_role::target)) fail(", but holds no id");
  }
  const auto names_end = [&](std::size_t k, column_role end) { return role_of(header.names[k]) == end; };
  if (!names_end(chosen.source, column_role::target) && !names_end(chosen.target, column_role::source)) return chosen;
  if (header.is_comment || role_of(header.names[chosen.source]) == role_of(header.names[chosen.target])) {
    file.fail("the names " + excerpt(header.names[chosen.source]) + " and " + excerpt(header.names[chosen.target]) +
              " above leave it open which end comes first; " + how_to_choose);
  }
  return {chosen.target, chosen.source};
}

edge_columns choose_columns(const text_file& file, char separator, const fields& row,
                            const std::vector<column_names>& headers) {
  for (const column_names& header : headers) {
    if (const auto named = columns_by_name(header.names)) return *named;
  }
  fields candidates = row;
  if (!headers.empty() && has_row_numbers(headers.front()) && parse_node_id(row.front())) {
    candidates.front() = {};
    if (columns_with_ids(candidates).size() < 2) {
      file.fail(std::string("column 1 has no name, so it seems to number the rows; save an index without it, or ") +
                how_to_choose);
    }
  }
  const auto chosen = only_two_ids(candidates);
  if (!chosen) {
    file.fail("more than two fields of " + excerpt(file.line()) + " could be ids; " + how_to_choose +
              ", or pass --bags if each line is a bag");
  }
  if (separator == ',') require_one_separator(file, row);
  require_no_ids_passed_over(file, separator, row, *chosen);
  return headers.empty() ? *chosen : heed_names(file, headers.front(), *chosen);
}

// Whether the line is a title, even one with two numbers such as "Nodes: 5 Edges: 7". A title starts with a word, and
// the next line is not like it.
bool is_title(const text_file& file, char separator) {
  const std::string_view line = content_of(file.line());
  fields row;
  split(line, separator, row);
  if (starts_like_number(line) || parse_node_id(row.front())) return false;
  const std::vector<fields> next = rows_after(file, separator, 1);
  return !next.empty() && (next[0].size() != row.size() || columns_with_ids(next[0]).size() < 2);
}

bool is_header_of_numbers(const text_file& file, char separator) {
  const std::vector<fields> next = rows_after(file, separator, 1);
  return numbers_its_columns(content_of(file.line()), separator, 1) && !next.empty() && !next[0].front().empty();
}

// "column 2 ('dst')"
std::string column_text(std::size_t column, const std::vector<column_names>& headers) {
  const auto header = std::find_if(headers.begin(), headers.end(), [](const column_names& each) {
    return !each.is_comment || columns_by_name(each.names);
  });
  const bool has_name = header != headers.end() && column < header->names.size();
  return "column " + std::to_string(column + 1) + (has_name ? " (" + excerpt(header->names[column]) + ")" : "");
}

edge_layout layout_of_edge(const text_file& file, char separator, const std::vector<column_names>& headers,
                           std::optional<edge_columns> given) {
  fields row;
  split(content_of(file.line()), separator, row);
  const edge_columns columns = given ? *given : choose_columns(file, separator, row, headers);
  const std::size_t needed = std::max(columns.source, columns.target) + 1;
  if (needed > row.size()) {
    file.fail("there is no column " + std::to_string(needed) + " in " + excerpt(file.line()));
  }
  return {separator, row.size(), columns, std::string(row[columns.source]), std::string(row[columns.target])};
}

}  // namespace

edge_layout find_layout(text_file& file, std::optional<edge_columns> columns, std::vector<std::string>& notices) {
  std::vector<text_file> headers;       // each stands at a line that was skipped
  std::vector<std::string_view> names;  // the comments before any header, and the headers
  while (headers.size() <= max_header_lines && file.next()) {
    const std::string_view line = content_of(file.line());
    if (line.empty()) {
      if (headers.empty()) names.push_back(file.line());
      continue;
    }
    const auto separator = find_separator(line);
    if (separator && is_header_of_numbers(file, *separator)) {
      notices.push_back(skipped_header(file));
      names.push_back(line);
      continue;
    }
    if (separator && !is_title(file, *separator)) {
      const std::vector<column_names> fitting = names_that_fit(names, line, *separator);
      edge_layout layout = layout_of_edge(file, *separator, fitting, columns);
      for (const text_file& header : headers) {
        if (is_damaged_edge(header.line(), layout)) fail_as_no_edge(header, how_to_mark_a_title);
        notices.push_back(skipped_header(header));
      }
      if (layout.field_count > 2 || layout.columns.source != 0) {
        notices.push_back("the source is " + column_text(layout.columns.source, fitting) + " and the target " +
                          column_text(layout.columns.target, fitting));
      }
      if (names.empty() && numbers_its_columns(line, *separator, 0)) {
        notices.push_back("took the first line, " + excerpt(line) +
                          ", as an edge; if it is pandas' header, put # before it");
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
