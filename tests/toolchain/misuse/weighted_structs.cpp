// Stops at: weighted needs numbers

#include <strew/strew.hpp>

struct point {
  float x, y;
};

void misuse(strew::view<point> items, strew::view<float> weights) { strew::weighted(items, weights); }
