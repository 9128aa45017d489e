// Stops at: weighted_mean and weighted_sqrt_n have no gradient

#include <strew/strew.hpp>

void misuse(strew::view<float> items, strew::view<int> ids, strew::view<float> out) {
  strew::embedding_bag_backward(strew::par, items, ids, out, strew::by_size(1), out, out, items, strew::none,
                                strew::weighted_mean{});
}
