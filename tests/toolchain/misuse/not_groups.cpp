// Stops at: expected groups

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::reduce(strew::par, items, ids, out);
}
