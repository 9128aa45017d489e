// Stops at: a step is an integer

#include <strew/strew.hpp>

void misuse(const strew::table_set<float>& means, const strew::table_set<float>& squares) {
  static_cast<void>(strew::adam(means, squares, 0.001, 5));
}
