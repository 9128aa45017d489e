#include "support/fields.hpp"

#include <cctype>
#include <charconv>
#include <cstddef>
#include <iomanip>
#include <sstream>
#include <system_error>

namespace strew::bench {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

}  // namespace

void split(std::string_view line, char separator, fields& result) {
  result.clear();
  std::size_t begin = 0;
  bool in_quotes = false;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size()) {
      if (line[i] == '"') in_quotes = !in_quotes;
      if (in_quotes || !(separator == blanks ? is_blank(line[i]) : line[i] == separator)) continue;
    }
    if (separator != blanks || i > begin) result.push_back(unquoted(trimmed(line.substr(begin, i - begin))));
    begin = i + 1;
  }
}

std::optional<std::int64_t> parse_natural(std::string_view text) {
  if (text.empty() || text.front() == '-') return std::nullopt;
  std::int64_t value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view unquoted(std::string_view field) {
  const bool has_quotes = field.size() >= 2 && field.front() == '"' && field.back() == '"';
  return has_quotes ? trimmed(field.substr(1, field.size() - 2)) : field;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

bool starts_with(std::string_view text, std::string_view prefix) { return text.substr(0, prefix.size()) == prefix; }

bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

std::string decimal(double number, int places) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(places) << number;
  return text.str();
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  const auto continues_character = [&](std::size_t at) {
    return (static_cast<unsigned char>(text[at]) & 0xc0) == 0x80;
  };
  std::size_t size = longest;
  while (size < text.size() && size > longest - 3 && continues_character(size)) --size;  // of UTF-8
  std::string result(text.substr(0, size));
  for (char& c : result) {
    if (std::iscntrl(static_cast<unsigned char>(c))) c = c == '\t' ? ' ' : '?';
  }
  return "'" + result + (text.size() > longest ? "...'" : "'");
}

}  // namespace strew::bench
