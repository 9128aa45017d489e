// The order in which the states of the ranks are merged, on both back ends.
#pragma once

#include "../core/sizes.hpp"

namespace strew::detail::mpi {

/// Merges `rows` rows of `count` states, which lie `pitch` apart, into the first. Neighbours pair off in each pass, so
/// that rounding grows only with the logarithm of the rows. The earlier operand is always on the left.
template <class State, class Merger>
STREW_HOST_DEVICE void merge_pairwise(State* states, int64_t rows, int64_t pitch, int64_t count, const Merger& rule) {
  for (int64_t distance = 1; distance < rows; distance *= 2) {
    for (int64_t row = 0; row + distance < rows; row += 2 * distance) {
      State* const total = states + row * pitch;
      const State* const later = total + distance * pitch;
      for (int64_t k = 0; k < count; ++k) total[k] = rule.combine(total[k], later[k]);
    }
  }
}

}  // namespace strew::detail::mpi
