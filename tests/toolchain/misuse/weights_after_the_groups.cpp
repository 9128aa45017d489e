// Stops at: Weights do not follow the groups

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<float> weights, strew::view<float> out) {
  strew::reduce(strew::par, items, strew::by_size(2), weights, out);
}
