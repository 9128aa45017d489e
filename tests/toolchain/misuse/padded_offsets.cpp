// Stops at: only ids can be padded

#include <strew/strew.hpp>

void misuse(strew::view<int> offsets) { strew::by_offsets(strew::padded(offsets, 0)); }
