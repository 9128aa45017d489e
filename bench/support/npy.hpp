// NumPy's .npy files, of versions 1 to 3.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace strew::bench {

struct id_array {
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> ids;  // in row-major order, whatever the file's; at least one, and none negative
};

bool is_npy(std::string_view bytes);

// Takes integers of any size and byte order, however NumPy lets their type be spelt. Throws input_error for anything
// else.
id_array read_npy(const std::string& name, std::string_view bytes);

// A shape as NumPy prints it: "(2, 5)".
std::string shape_text(const std::vector<std::int64_t>& shape);

}  // namespace strew::bench
