// Stops at: options are given twice

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::scatter(strew::par, items, ids, out, strew::options().dim(0), strew::options().include_self());
}
