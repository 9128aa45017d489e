// Stops at: need real numbers

#include <complex>

#include <strew/strew.hpp>

void misuse(strew::view<std::complex<float>> items, strew::view<int> ids) {
  strew::scatter_softmax(strew::par, items, ids, items);
}
