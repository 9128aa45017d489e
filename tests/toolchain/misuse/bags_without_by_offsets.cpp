// Stops at: expected groups

#include <strew/strew.hpp>

void misuse(strew::view<float> table, strew::view<int> ids, strew::view<int> offsets, strew::view<float> out) {
  strew::embedding_bag(strew::par, table, ids, offsets, out);
}
