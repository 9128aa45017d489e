// Stops at: need an array for each output that has a gradient

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::reduce_backward(strew::par, items, strew::by_index(ids), strew::none, out, items,
                         strew::fuse(strew::min{}, strew::max{}));
}
