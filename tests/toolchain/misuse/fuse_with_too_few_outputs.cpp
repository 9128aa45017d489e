// Stops at: does not fit the outputs

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::scatter(strew::par, items, ids, strew::outputs(out, out), strew::fuse(strew::mean{}, strew::argmax{}));
}
