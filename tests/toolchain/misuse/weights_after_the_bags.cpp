// Stops at: weights come before the groups

#include <strew/strew.hpp>

void misuse(strew::view<float> table, strew::view<int> ids, strew::view<float> weights, strew::view<float> out) {
  strew::embedding_bag(strew::par, table, ids, strew::by_size(2), weights, out);
}
