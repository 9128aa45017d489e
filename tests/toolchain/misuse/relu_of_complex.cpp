// Stops at: complex items have

#include <complex>
#include <strew/strew.hpp>

void misuse(strew::view<std::complex<float>> items) { strew::relu(items); }
