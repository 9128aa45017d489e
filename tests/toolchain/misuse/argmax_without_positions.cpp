// Stops at: outputs.values, positions

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::scatter(strew::par, items, ids, out, strew::argmax{});
}
