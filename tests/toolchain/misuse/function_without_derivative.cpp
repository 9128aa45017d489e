// Stops at: function that has no derivative

#include <strew/derivatives/input_gradient.hpp>
#include <strew/strew.hpp>

void misuse(strew::view<float> a) {
  const auto node = strew::transformed([](float x) { return x * x; }, a).value;
  strew::detail::input_gradient<0>(node, node.child());
}
