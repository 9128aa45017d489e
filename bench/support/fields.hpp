// From a line to its fields, and from a field to a number.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace strew::bench {

using fields = std::vector<std::string_view>;

// The separator that stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

// The separators, in the order to try them. The comma and blanks come late, because both also occur within numbers.
inline constexpr char separators[] = {'\t', ';', ',', '|', blanks};

// Fields lose their padding and their double quotes, and a separator within quotes does not count. `result` is an
// argument so that a loop over lines allocates once.
void split(std::string_view line, char separator, fields& result);

// The value of a text of digits alone, if it fits.
std::optional<std::int64_t> parse_natural(std::string_view text);

std::string_view trimmed(std::string_view text);
std::string_view unquoted(std::string_view field);
std::string lower_case(std::string_view text);
bool starts_with(std::string_view text, std::string_view prefix);
bool ends_with(std::string_view text, std::string_view suffix);

std::string decimal(double number, int places);

// Input as a message shows it: in quotes, shortened, and without control characters.
std::string excerpt(std::string_view text);

}  // namespace strew::bench
