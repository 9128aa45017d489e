// Stops at: needs items and an out of float

#include <strew/strew.hpp>

void misuse(strew::view<double> items, strew::view<double> out) {
  strew::reduce(strew::par, items, strew::by_size(2), out, strew::options().order_free());
}
