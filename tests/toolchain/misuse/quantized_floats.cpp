// Stops at: array of bytes

#include <strew/strew.hpp>

void misuse(const float* table) { strew::quantized8(table, 10, 4); }
