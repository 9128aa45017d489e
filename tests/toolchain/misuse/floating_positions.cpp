// Stops at: positions must be of an integer type

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> values, strew::view<float> positions) {
  strew::scatter(strew::par, items, ids, strew::outputs(values, positions), strew::argmax{});
}
