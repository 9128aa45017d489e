// Stops at: merge needs two partial results of the same

#include <strew/strew.hpp>

void misuse() {
  auto sums = strew::make_partial<float>(strew::seq, {1});
  strew::merge(strew::seq, sums, strew::make_partial<float>(strew::seq, {1}, strew::max{}));
}
