// Stops at: top_k writes strew::outputs

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> values) {
  strew::top_k(strew::par, items, strew::by_index(ids), values);
}
