// Stops at: one partial derivative for each argument

#include <strew/derivatives/input_gradient.hpp>
#include <strew/strew.hpp>

void misuse(strew::view<float> a, strew::view<float> out) {
  const auto f = strew::with_derivative([](float x, float y) { return x * y; }, [](float /*x*/, float y) { return y; });
  const auto node = strew::transformed(f, a, a).value;
  strew::dot(strew::seq, strew::detail::input_gradient<0>(node, node.child()), a, out);
}
