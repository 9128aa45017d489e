#pragma once

#include <optional>
#include <string>

#include "support/graph.hpp"
#include "support/text_file.hpp"

namespace strew::bench {

// Reads a bag of ids from each line, as an edge from each id to its bag. Ids are rows of a table: see number_rows.
//
// Blanks, commas, semicolons or bars separate the ids; titles, headers, blank lines and comments are skipped.
// `is_numbered` says whether each line starts with its bag's number. Left open, it does where the first numbers count
// the lines or alone have a tab or a colon after them, and a notice says which. Throws input_error, with the file, the
// line and the cause, unless there is one clear reading.
graph read_bags(text_file file, std::optional<bool> is_numbered = std::nullopt);

// These also take a .npy matrix, with a bag in each row.
graph parse_bags(const std::string& name, std::string bytes, std::optional<bool> is_numbered = std::nullopt);
graph read_bags(const std::string& path, std::optional<bool> is_numbered = std::nullopt);

}  // namespace strew::bench
