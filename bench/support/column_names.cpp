#include "support/column_names.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <initializer_list>
#include <string>

#include "support/lines.hpp"

namespace strew::bench {
namespace {

// "Source ID", "source_node_idx" and "source" are one name, and so are "id_1" and "node1".
std::string plain_name(std::string_view field) {
  if (parse_natural(field)) return {};
  std::string name = lower_case(field);
  name.erase(std::remove_if(name.begin(), name.end(), [](unsigned char c) { return !std::isalnum(c); }), name.end());
  for (std::size_t before = 0; before != name.size();) {
    before = name.size();
    for (const std::string_view filler : {"index", "idx", "ids", "id", "nodes", "node", "vertex"}) {
      if (ends_with(name, filler)) name.resize(name.size() - filler.size());
      if (filler.back() != 's' && starts_with(name, filler)) name.erase(0, filler.size());
    }
  }
  return name;
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::optional<std::size_t> only_column(const fields& names, column_role role,
                                       std::initializer_list<std::string_view> short_names) {
  std::optional<std::size_t> found;
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (role_of(names[k]) != role && !is_among(plain_name(names[k]), short_names)) continue;
    if (found) return std::nullopt;
    found = k;
  }
  return found;
}

std::size_t size_without_padding(const fields& row) {
  return static_cast<std::size_t>(
      row.rend() - std::find_if(row.rbegin(), row.rend(), [](std::string_view field) { return !field.empty(); }));
}

}  // namespace

std::vector<column_names> names_that_fit(const std::vector<std::string_view>& lines, std::string_view edge,
                                         char separator) {
  fields row;
  split(edge, separator, row);
  // R quotes its row numbers, and its header has no field for them.
  const bool is_from_r = starts_with(edge, "\"") && std::count(edge.begin(), edge.end(), '"') == 2 && row.size() > 2;

  std::vector<column_names> result;
  fields names;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const bool is_comment = content_of(*line).empty();
    const std::string_view text =
        is_comment ? line->substr(std::min(line->find_first_not_of(" \t#%/"), line->size())) : *line;
    // A header need not have the separator of its edges, nor their empty fields at the end.
    for (const char candidate : separators) {
      split(text, candidate, names);
      if (is_from_r && !is_comment && names.size() + 1 == row.size()) names.emplace(names.begin());
      if (size_without_padding(names) > row.size() || size_without_padding(row) > names.size()) continue;
      if (size_without_padding(names) > 1) result.push_back({names, is_comment});
    }
  }
  return result;
}

std::optional<edge_columns> columns_by_name(const fields& names) {
  const auto source = only_column(names, column_role::source, {"u", "1"});
  const auto target = only_column(names, column_role::target, {"v", "2"});
  if (source && target) return edge_columns{*source, *target};
  return std::nullopt;
}

column_role role_of(std::string_view name) {
  const std::string plain = plain_name(name);
  if (is_among(plain, {"source", "src", "from"})) return column_role::source;
  if (is_among(plain, {"target", "tgt", "dst", "to", "dest", "destination"})) return column_role::target;
  for (const std::string_view measure : {"weight", "rating", "score", "time", "timestamp"}) {
    if (ends_with(plain, measure)) return column_role::measure;
  }
  return plain == "count" ? column_role::measure : column_role::unknown;  // "account" is none
}

}  // namespace strew::bench
