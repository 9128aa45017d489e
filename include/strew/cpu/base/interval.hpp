// Ranges of integers: how to share one out, and how to search it.
#pragma once

#include "target.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

struct interval {
  int64_t first;
  int64_t last;

  int64_t size() const { return last - first; }
};

/// Part k of [0, total) cut into nearly equal parts.
inline interval share(int64_t total, int64_t parts, int64_t k) {
  const auto start = [&](int64_t j) { return total / parts * j + least(j, total % parts); };
  return {start(k), start(k + 1)};
}

/// The first i in [first, last) for which is_after(i) holds, or `last`. In range even if that is not monotonic.
template <class Predicate>
int64_t first_where(int64_t first, int64_t last, const Predicate& is_after) {
  while (first < last) {
    const int64_t middle = first + (last - first) / 2;
    if (is_after(middle)) {
      last = middle;
    } else {
      first = middle + 1;
    }
  }
  return first;
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
