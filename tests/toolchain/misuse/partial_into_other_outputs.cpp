// Stops at: the outputs must have the value types that make_partial

#include <strew/strew.hpp>

void misuse(strew::view<float> out) {
  strew::finish(strew::seq, strew::make_partial<int>(strew::seq, {1}, strew::mean{}), out);
}
