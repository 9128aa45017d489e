// Stops at: complex out

#include <complex>

#include <strew/strew.hpp>

void misuse(strew::view<std::complex<float>> items, strew::view<float> out) {
  strew::dot(strew::par, items, items, out);
}
