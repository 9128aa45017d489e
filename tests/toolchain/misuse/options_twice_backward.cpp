// Stops at: options are given twice

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<float> grad_out, strew::view<float> grad_items) {
  const strew::options first = strew::options().dim(0);
  strew::reduce_backward(strew::par, items, strew::by_size(2), strew::none, grad_out, grad_items, first, first);
}
