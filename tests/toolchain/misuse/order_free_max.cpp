// Stops at: needs the reducer sum, mean or sqrt_n

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<float> out) {
  strew::reduce(strew::par, items, strew::by_size(2), out, strew::max{}, strew::options().order_free());
}
