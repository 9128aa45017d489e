// Stops at: by_key serves only make_plan

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> keys, strew::view<float> out) {
  strew::reduce(strew::par, items, strew::by_key(keys), out);
}
