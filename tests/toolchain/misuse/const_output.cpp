// Stops at: must be writable

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<const float> out) {
  strew::scatter(strew::par, items, ids, out);
}
