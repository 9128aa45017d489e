// Stops at: must be a policy

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::scatter(4, items, ids, out);
}
