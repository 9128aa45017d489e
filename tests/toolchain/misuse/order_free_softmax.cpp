// Stops at: serves only reduce

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<float> out) {
  strew::softmax(strew::par, items, strew::by_size(2), out, strew::options().order_free());
}
