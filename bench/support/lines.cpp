#include "support/lines.hpp"

#include <algorithm>
#include <iterator>

#include "support/fields.hpp"

namespace strew::bench {
namespace {

// A spreadsheet's error values. They start like comments, but are data.
constexpr std::string_view spreadsheet_errors[] = {"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NUM!", "#NAME?", "#NULL!"};

bool starts_comment(std::string_view text) {
  if (!starts_with(text, "#")) return starts_with(text, "%") || starts_with(text, "//") || starts_with(text, "```");
  return std::none_of(std::begin(spreadsheet_errors), std::end(spreadsheet_errors),
                      [&](std::string_view error) { return starts_with(text, error); });
}

}  // namespace

std::string_view content_of(std::string_view line) {
  const std::string_view text = trimmed(line);
  if (starts_comment(text)) return {};
  if (text.find_first_not_of(" \t,;|\"") == std::string_view::npos) return {};
  const std::size_t mark = line.find('#');
  const bool ends_in_comment = mark != std::string_view::npos && starts_comment(line.substr(mark)) &&
                               (line[mark - 1] == ' ' || line[mark - 1] == '\t') &&
                               std::count(line.begin(), line.begin() + mark, '"') % 2 == 0;
  return ends_in_comment ? line.substr(0, mark - 1) : line;
}

bool starts_like_number(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t\"'+-.,;|");
  if (first == std::string_view::npos) return false;
  const std::string_view start = line.substr(first, 3);
  const bool full_width_digit = start >= "\xef\xbc\x90" && start <= "\xef\xbc\x99";
  return full_width_digit || parse_natural(start.substr(0, 1)).has_value();
}

std::string skipped_header(const text_file& file) {
  return "skipped line " + std::to_string(file.line_number()) + " as a header: " + excerpt(file.line());
}

}  // namespace strew::bench
