// Stops at: one value of each of the items

#include <strew/strew.hpp>

void misuse(strew::view<float> a, strew::view<float> b) {
  strew::transformed([](float x) { return x; }, a, b);
}
