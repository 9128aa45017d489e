#include "support/index_list.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/array_graph.hpp"
#include "support/fields.hpp"
#include "support/lines.hpp"
#include "support/node_id.hpp"

namespace strew::bench {
namespace {

bool next_with_content(text_file& file) {
  while (file.next()) {
    if (!content_of(file.line()).empty()) return true;
  }
  return false;
}

// Moves to the first line that is no header.
bool find_first_id(text_file& file, std::vector<std::string>& notices) {
  while (notices.size() <= max_header_lines && next_with_content(file)) {
    if (starts_like_number(file.line())) return true;
    notices.push_back(skipped_header(file));
  }
  return false;
}

std::optional<std::int64_t> lone_id(const text_file& file) {
  const std::string_view line = content_of(file.line());
  if (line.find('\t') != std::string_view::npos) return std::nullopt;  // an edge that lost one end
  const auto id = parse_node_id(unquoted(trimmed(line)));
  if (!id || !id->prefix.empty()) return std::nullopt;
  return id->number;
}

}  // namespace

bool is_index_list(text_file file) {
  std::vector<std::string> notices;
  return find_first_id(file, notices) && lone_id(file) && next_with_content(file) && lone_id(file);
}

graph read_index_list(text_file& file) {
  std::vector<std::string> notices;
  find_first_id(file, notices);
  if (notices.empty() && trimmed(file.line()) == "0") {
    notices.emplace_back("took the first line, '0', as an id; if it is pandas' header, put # before it");
  }
  std::vector<std::int64_t> ids;
  do {
    const auto id = lone_id(file);
    if (!id) {
      file.fail("expected one id, " + std::string(id_rule) + ", as in the lines before, but found " +
                excerpt(file.line()) +
                "; if those are counts, put # before them, or if each line is a bag, pass --bags");
    }
    ids.push_back(*id);
  } while (next_with_content(file));

  graph result = index_of(std::move(ids), "the file, with one id in each line, is taken as an index");
  result.notices.insert(result.notices.begin(), notices.begin(), notices.end());
  return result;
}

}  // namespace strew::bench
