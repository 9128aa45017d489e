// Stops at: integer type

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<double> ids, strew::view<float> out) {
  strew::scatter(strew::par, items, ids, out);
}
