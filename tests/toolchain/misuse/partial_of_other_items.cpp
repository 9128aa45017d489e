// Stops at: the items must have the value type that make_partial

#include <strew/strew.hpp>

void misuse(strew::view<double> items) {
  auto so_far = strew::make_partial<float>(strew::seq, {1});
  strew::accumulate(strew::seq, items, strew::by_size(2), so_far);
}
