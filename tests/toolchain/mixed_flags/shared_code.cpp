#include "shared_code.hpp"

#include <strew/strew.hpp>

std::vector<int> FLAVOUR::offsets(const std::vector<int>& lengths) {
  std::vector<int> result(3);
  strew::offsets_from_lengths(strew::seq, lengths, result);
  return result;
}

std::vector<std::uint8_t> FLAVOUR::quantized(const std::vector<float>& row) {
  std::vector<std::uint8_t> bytes(12);
  strew::quantize8(strew::view(row, {1, 4}), bytes);
  return bytes;
}
