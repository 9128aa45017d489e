// Stops at: need real numbers, which have an order

#include <complex>

#include <strew/strew.hpp>

void misuse(strew::view<std::complex<float>> items, strew::view<int> ids) {
  strew::median(strew::par, items, strew::by_index(ids), items);
}
