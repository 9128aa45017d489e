// Stops at: out must be the forward call

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::reduce_backward(strew::par, items, strew::by_index(ids), strew::none, out, items, strew::argmax{});
}
