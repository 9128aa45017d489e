// Stops at: count, any and all have no gradient

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::reduce_backward(strew::par, items, strew::by_index(ids), out, out, items, strew::count{});
}
