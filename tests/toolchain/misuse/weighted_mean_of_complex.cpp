// Stops at: need real numbers

#include <complex>

#include <strew/strew.hpp>

void misuse(strew::view<std::complex<float>> items, strew::view<float> weights, strew::view<int> index) {
  strew::weighted_scatter(strew::par, items, weights, index, items, strew::weighted_mean{});
}
