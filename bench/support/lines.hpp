// What edge lists and bag files hold besides their data: comments, titles and headers.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "support/text_file.hpp"

namespace strew::bench {

inline constexpr std::size_t max_header_lines = 10;

// A line without its comment. Empty if that leaves nothing but separators.
std::string_view content_of(std::string_view line);

// Whether a line starts like a number. It is then data, however broken, and must not pass for a header.
bool starts_like_number(std::string_view line);

// The notice for the file's current line.
std::string skipped_header(const text_file& file);

}  // namespace strew::bench
