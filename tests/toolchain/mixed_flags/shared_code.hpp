// Calls whose code is not all in a back end's namespace, from a file with default flags and from one with neither
// exceptions nor exact arithmetic.
#pragma once

#include <cstdint>
#include <vector>

namespace plain {
std::vector<int> offsets(const std::vector<int>& lengths);
std::vector<std::uint8_t> quantized(const std::vector<float>& row);
}  // namespace plain

namespace lax {
std::vector<int> offsets(const std::vector<int>& lengths);
std::vector<std::uint8_t> quantized(const std::vector<float>& row);
}  // namespace lax
