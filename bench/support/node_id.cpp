#include "support/node_id.hpp"

#include <cctype>
#include <cstddef>
#include <string>

#include "support/fields.hpp"

namespace strew::bench {
namespace {

constexpr auto npos = std::string_view::npos;

std::optional<std::int64_t> parse_whole_float(std::string_view text) {
  std::size_t exponent = 0;
  const std::size_t mark = text.find_first_of("eE");
  if (mark != npos) {
    const auto number = parse_natural(text.substr(mark + (starts_with(text.substr(mark + 1), "+") ? 2 : 1)));
    if (!number) return std::nullopt;
    exponent = static_cast<std::size_t>(*number);
    text = text.substr(0, mark);
  }
  const std::size_t point = text.find('.');
  const std::string_view fraction = point == npos ? std::string_view() : text.substr(point + 1);
  if (mark == npos && fraction.size() == 3) return std::nullopt;  // "1.000" is a thousand in much of the world
  if (exponent > fraction.size()) return std::nullopt;  // "1.2E+11" is an id whose last digits a spreadsheet dropped
  if (fraction.find_first_not_of('0', exponent) != npos) return std::nullopt;
  return parse_natural(std::string(text.substr(0, point)).append(fraction.substr(0, exponent)));
}

}  // namespace

std::optional<node_id> parse_node_id(std::string_view field) {
  if (const auto number = parse_natural(field)) return node_id{{}, *number};

  const std::string_view prefix = field.substr(0, field.find(':') + 1);
  if (!prefix.empty() && !std::isalpha(static_cast<unsigned char>(prefix.front()))) return std::nullopt;  // "12:30"
  if (prefix.find_first_of(" \t,;|") != npos) return std::nullopt;
  const auto number = parse_whole_float(field.substr(prefix.size()));
  if (!number) return std::nullopt;
  return node_id{prefix, *number};
}

}  // namespace strew::bench
