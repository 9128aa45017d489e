// Stops at: function that has no derivative

#include <strew/strew.hpp>

void misuse(strew::view<float> a, strew::view<float> grad) {
  const auto squares = strew::transformed([](float x) { return x * x; }, strew::tracked(a, grad));
  strew::reduce_backward(strew::par, squares, strew::by_size(1), strew::none, a, strew::none);
}
