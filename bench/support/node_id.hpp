#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace strew::bench {

// For messages. "1,234" and "1.234" could be two fields or a fraction, so they are refused.
inline constexpr const char* id_rule = "an integer from 0 to 2^63 - 1 with no thousands separator";

struct node_id {
  std::string_view prefix;
  std::int64_t number;
};

// Takes "35" and "paper:35"; and "35.0" and "3.50e+01", which is how ids come out of an array of floats.
std::optional<node_id> parse_node_id(std::string_view field);

}  // namespace strew::bench
