#include "support/read_bags.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <vector>

#include "support/fields.hpp"
#include "support/node_id.hpp"

namespace strew::bench {
namespace {

constexpr std::int64_t largest_id = std::numeric_limits<std::int32_t>::max() - 1;  // the peers get 32-bit ids
constexpr std::size_t lines_beyond_chance = 16;

std::string_view content(const text_file& file) {
  const std::string_view line = file.line();
  const std::size_t mark = std::min(line.find_first_of("#%"), line.size());
  for (const char* error : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}) {
    if (starts_with(line.substr(mark), error)) file.fail(excerpt(error) + " is a spreadsheet's error, not an id");
  }
  const bool starts_field = mark == 0 || line[mark - 1] == ' ' || line[mark - 1] == '\t';  // "5%" is no comment
  return trimmed(starts_field ? line.substr(0, mark) : line);
}

// One for the whole file, so that "7 1,234" is refused instead of being read as three ids.
char separator_of(text_file file) {
  while (file.next()) {
    const std::string_view line = content(file);
    for (const char separator : {';', '|', '\t', ','}) {
      if (line.find(separator) != std::string_view::npos) return separator == '\t' ? blanks : separator;
    }
    if (line.find(' ') != std::string_view::npos) break;
  }
  return blanks;
}

std::int64_t parse_id(const text_file& file, std::string_view field) {
  const auto id = parse_node_id(field);
  if (!id || !id->prefix.empty() || id->number > largest_id) {
    file.fail(excerpt(field) + " is not an id. Each line must be a bag of integers from 0 to " +
              std::to_string(largest_id) + ", with one kind of separator; start a title or a header with #");
  }
  return id->number;
}

// Labels count from 0 or 1. In a longer file they may skip bags.
bool are_labels(const std::vector<std::int64_t>& firsts) {
  if (firsts.size() < 2) return false;
  if (std::adjacent_find(firsts.begin(), firsts.end(), std::greater_equal<>()) != firsts.end()) return false;
  const bool has_gaps = firsts.back() - firsts.front() >= static_cast<std::int64_t>(firsts.size());
  return firsts.size() >= lines_beyond_chance || (firsts.front() <= 1 && !has_gaps);
}

}  // namespace

graph read_bags(text_file file) {
  const char separator = separator_of(file);
  std::vector<std::vector<std::int64_t>> lines;
  std::vector<std::int64_t> firsts;
  fields parts;
  while (file.next()) {
    split(content(file), separator, parts);
    while (!parts.empty() && parts.back().empty()) parts.pop_back();  // a spreadsheet pads short rows
    if (parts.empty()) continue;
    std::vector<std::int64_t>& line = lines.emplace_back();
    for (const std::string_view field : parts) line.push_back(parse_id(file, field));
    firsts.push_back(line.front());
  }

  graph result;
  const bool has_labels = are_labels(firsts);
  if (has_labels)
    result.notices.emplace_back("the first number of each line is taken as its bag's label, not as an id");
  for (const std::vector<std::int64_t>& line : lines) {
    result.sources.ids.insert(result.sources.ids.end(), line.begin() + (has_labels ? 1 : 0), line.end());
    result.targets.ids.resize(result.sources.ids.size(), result.targets.group_count++);
  }
  if (result.sources.ids.empty())
    file.fail_whole(has_labels ? "the file holds labels, but no ids" : "the file holds no ids");
  result.sources.group_count = *std::max_element(result.sources.ids.begin(), result.sources.ids.end()) + 1;
  return result;
}

graph read_bags(const std::string& path) { return read_bags(text_file(path, read_bytes(path))); }

}  // namespace strew::bench
