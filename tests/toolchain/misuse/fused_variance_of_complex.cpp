// Stops at: need real numbers

#include <complex>

#include <strew/strew.hpp>

void misuse(strew::view<std::complex<float>> items, strew::view<int> ids, strew::view<std::complex<float>> out) {
  strew::scatter(strew::par, items, ids, strew::outputs(out, out), strew::fuse(strew::sum{}, strew::variance{}));
}
