// Stops at: returns a value

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::scatter(strew::par, strew::transformed([](float /*value*/) {}, items), ids, out);
}
