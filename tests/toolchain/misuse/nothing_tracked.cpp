// Stops at: this call has no gradient to write

#include <strew/strew.hpp>

void misuse(strew::view<float> a, strew::view<float> b, strew::view<float> grad_out) {
  strew::dot_backward(strew::par, a, b, grad_out);
}
