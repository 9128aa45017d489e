#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace strew::bench {

struct node_id {
  std::string_view prefix;
  std::int64_t number;
};

// Takes "35" and "paper:35"; and "35.0" and "3.50e+01", which is how ids come out of an array of floats.
std::optional<node_id> parse_node_id(std::string_view field);

}  // namespace strew::bench
