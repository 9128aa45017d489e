// Stops at: random-access

#include <list>

#include <strew/strew.hpp>

void misuse(const std::list<float>& items, const int* ids, float* out) {
  strew::scatter(strew::par, items.begin(), items.end(), ids, out, out + 2);
}
