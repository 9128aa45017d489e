#include "support/read_bags.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "support/array_graph.hpp"
#include "support/fields.hpp"
#include "support/lines.hpp"
#include "support/matrix_market.hpp"
#include "support/node_id.hpp"

namespace strew::bench {
namespace {

constexpr std::size_t lines_beyond_chance = 16;

constexpr char no_mark = '\n';

struct bag_layout {
  char mark;  // between a bag's number and its ids
  char separator;
};

// Whether a comma separates two ids, as in "7,2", and not thousands, as in "1,234".
bool has_comma_between_ids(std::string_view text) {
  fields parts;
  split(text, ',', parts);
  return std::any_of(parts.begin() + 1, parts.end(), [](std::string_view part) { return part.size() != 3; });
}

// In "7<tab>5 6" and "7: 5 6", as key and value, 7 is the bag's own number whatever the other lines have.
bool has_marks_after_numbers(text_file file, char mark, bool is_known_to_be_numbered) {
  bool is_clear = is_known_to_be_numbered;
  do {
    const std::string_view line = trimmed(content_of(file.line()));
    const std::size_t first = line.find_first_of(" \t,;|:");
    if (first == std::string_view::npos) continue;
    if (line.rfind(mark) != first) return false;
    const std::string_view rest = trimmed(line.substr(first + 1));
    is_clear =
        is_clear || mark == ':' || rest.find_first_of(" ;|") != std::string_view::npos || has_comma_between_ids(rest);
  } while (file.next());
  return is_clear;
}

std::string_view after_mark(std::string_view line, char mark) { return line.substr(line.find(mark) + 1); }

// One separator for the whole file, so that "7 1,234" is refused instead of being read as three ids.
bag_layout layout_of_bags(text_file file, bool is_known_to_be_numbered) {
  char mark = no_mark;
  for (const char candidate : {':', '\t'}) {
    if (has_marks_after_numbers(file, candidate, is_known_to_be_numbered)) mark = candidate;
  }
  do {
    const std::string_view line = trimmed(after_mark(trimmed(content_of(file.line())), mark));
    for (const char separator : {';', '|', '\t', ','}) {
      if (line.find(separator) != std::string_view::npos) return {mark, separator == '\t' ? blanks : separator};
    }
    if (line.find(' ') != std::string_view::npos) break;
  } while (file.next());
  return {mark, blanks};
}

void split_bag(const text_file& file, bag_layout layout, fields& parts) {
  const std::string_view line = trimmed(content_of(file.line()));
  const std::string_view ids = after_mark(line, layout.mark);
  split(ids, layout.separator, parts);
  if (ids.size() < line.size()) parts.insert(parts.begin(), unquoted(line.substr(0, line.find(layout.mark))));
  while (!parts.empty() && parts.back().empty()) parts.pop_back();  // a spreadsheet pads short rows
}

std::int64_t parse_id(const text_file& file, std::string_view field) {
  const auto id = parse_node_id(field);
  if (!id || !id->prefix.empty()) {
    file.fail(excerpt(field) + " is not an id, which is " + id_rule +
              ". Each line is a bag, with one kind of separator; if this one is a title, put # before it");
  }
  return id->number;
}

// Leaves the file at its first bag.
bag_layout skip_headers(text_file& file, bool is_known_to_be_numbered, std::vector<std::string>& notices) {
  std::vector<text_file> headers;
  const auto fail_at_first = [&] {
    headers.front().fail("expected a bag of ids, but found " + excerpt(headers.front().line()) +
                         ", and no bag follows it");
  };
  for (;;) {
    if (!file.next()) headers.empty() ? file.fail_whole("the file holds no ids") : fail_at_first();
    const std::string_view line = content_of(file.line());
    if (line.empty()) continue;
    if (starts_like_number(line)) break;
    headers.push_back(file);
    if (headers.size() > max_header_lines) fail_at_first();
  }
  const bag_layout layout = layout_of_bags(file, is_known_to_be_numbered);
  fields parts;
  for (const text_file& header : headers) {
    // A line such as "NaN 4 7" is a damaged bag, and must not pass for a header.
    split_bag(header, {no_mark, layout.separator}, parts);
    const auto ids =
        std::count_if(parts.begin(), parts.end(), [](auto part) { return parse_node_id(part).has_value(); });
    if (2 * static_cast<std::size_t>(ids) >= parts.size()) {
      for (const std::string_view part : parts) parse_id(header, part);
    }
    notices.push_back(skipped_header(header));
  }
  return layout;
}

struct bag_line {
  std::int64_t number;  // of the line in its file
  std::int64_t first;
  std::size_t size;
};

// Whether each line starts with its bag's number. Those count from 0 or 1, but in a longer file they may start anywhere
// and skip bags.
bool starts_with_numbers(const text_file& file, const std::vector<bag_line>& lines) {
  const auto count = static_cast<std::int64_t>(lines.size());
  const auto falls =
      std::adjacent_find(lines.begin(), lines.end(), [](auto& a, auto& b) { return b.first <= a.first; });
  if (lines.size() < lines_beyond_chance) {
    return count > 1 && falls == lines.end() && lines.front().first <= 1 &&
           lines.back().first - lines.front().first < count;
  }
  if (falls == lines.end()) return true;

  // Numbers with a slip in them, or in another order, must not pass for ids: most follow another by one,
  // or nearly all differ, or nearly all rise.
  std::vector<std::int64_t> firsts;
  firsts.reserve(lines.size());
  for (const bag_line& line : lines) firsts.push_back(line.first);
  std::sort(firsts.begin(), firsts.end());
  std::int64_t steps = 0;
  for (std::size_t k = 1; k < firsts.size(); ++k) steps += firsts[k] - firsts[k - 1] == 1 ? 1 : 0;
  std::int64_t rises = 0;
  for (std::size_t k = 1; k < lines.size(); ++k) rises += lines[k].first > lines[k - 1].first ? 1 : 0;
  const std::int64_t different = std::unique(firsts.begin(), firsts.end()) - firsts.begin();
  if (4 * steps >= 3 * count || 10 * std::max(different, rises + 1) >= 9 * count) {
    file.fail_at(falls[1].number, "the lines seem to start with their bags' numbers, but " +
                                      std::to_string(falls[1].first) + " follows " + std::to_string(falls->first) +
                                      "; pass --bag-numbers yes if they do, or --bag-numbers no if these are ids");
  }
  return false;
}

}  // namespace

graph read_bags(text_file file, std::optional<bool> is_numbered) {
  if (is_matrix_market(file)) file.fail_whole("a Matrix Market file goes after --graph");
  graph result;
  const bag_layout layout = skip_headers(file, is_numbered.value_or(false), result.notices);

  std::vector<bag_line> lines;
  std::vector<std::int64_t> numbers;
  fields parts;
  do {
    split_bag(file, layout, parts);
    if (parts.empty()) continue;
    for (const std::string_view field : parts) numbers.push_back(parse_id(file, field));
    lines.push_back({file.line_number(), numbers[numbers.size() - parts.size()], parts.size()});
  } while (file.next());

  if (lines.empty()) file.fail_whole("the file holds no ids");
  const bool skips_first = is_numbered ? *is_numbered : layout.mark != no_mark || starts_with_numbers(file, lines);
  if (!is_numbered) {
    result.notices.push_back(std::string("the first number of each line is taken as ") +
                             (skips_first ? "its bag's, not as an id" : "an id, not as its bag's") +
                             " (see --bag-numbers)");
  }
  const std::int64_t skipped = lines.back().number - lines.front().number + 1 - static_cast<std::int64_t>(lines.size());
  if (!skips_first && skipped > 0) {
    result.notices.push_back("skipped the blank lines and comments between bags, " + std::to_string(skipped) +
                             " in all; an empty bag needs its number");
  }
  const std::int64_t* next = numbers.data();
  for (const bag_line& line : lines) {
    result.sources.ids.insert(result.sources.ids.end(), next + (skips_first ? 1 : 0), next + line.size);
    result.targets.ids.resize(result.sources.ids.size(), result.targets.group_count++);
    next += line.size;
  }
  if (result.sources.ids.empty()) file.fail_whole("the file holds bags' numbers, but no ids (see --bag-numbers)");
  number_rows(result.sources, result.notices);
  return result;
}

graph parse_bags(const std::string& name, std::string bytes, std::optional<bool> is_numbered) {
  if (!is_npy(bytes)) return read_bags(text_file(name, std::move(bytes)), is_numbered);
  if (is_numbered.value_or(false)) throw input_error(name + ": --bag-numbers is for text, and this is a .npy file");
  return bags_of(name, read_npy(name, bytes));
}

graph read_bags(const std::string& path, std::optional<bool> is_numbered) {
  return parse_bags(path, read_bytes(path), is_numbered);
}

}  // namespace strew::bench
