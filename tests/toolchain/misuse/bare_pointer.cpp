// Stops at: Wrap a pointer

#include <strew/strew.hpp>

void misuse(const float* items, strew::view<int> ids, strew::view<float> out) {
  strew::scatter(strew::par, items, ids, out);
}
