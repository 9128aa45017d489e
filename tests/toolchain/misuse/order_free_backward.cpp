// Stops at: serves only reduce

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<float> grad_out, strew::view<float> grad_items) {
  strew::reduce_backward(strew::par, items, strew::by_size(2), strew::none, grad_out, grad_items,
                         strew::options().order_free());
}
