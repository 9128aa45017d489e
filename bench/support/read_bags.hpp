#pragma once

#include <string>

#include "support/graph.hpp"
#include "support/text_file.hpp"

namespace strew::bench {

// Reads a bag of ids from each line, as an edge from each id to its bag. Ids are rows of a table, and stay as they are.
//
// Blanks, commas, semicolons or bars separate the ids; blank lines and comments (# or %) are skipped. Where the first
// numbers of the lines count them, they are labels, not ids, and a notice says so. Throws input_error, with the file,
// the line and the cause, for anything else.
graph read_bags(text_file file);
graph read_bags(const std::string& path);

}  // namespace strew::bench
