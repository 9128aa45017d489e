// The positions that the items of a partial result take up.
//
// The host counts them. A device keeps a count of its own, which its kernels read, since the host does not see the
// replays of a graph. Such a back end adds to core/backend.hpp:
//
//     static bool is_captured(policy);        // Whether calls go into a graph
//     static position_span fetch_span(span);  // Waits for the device
//     steps.counter(span)                     // Has the steps restart, extend, check_apart and join
#pragma once

#include "sizes.hpp"

namespace strew::detail {

struct position_span {
  int64_t first = 0;
  int64_t end = 0;

  STREW_DETAIL_INLINE bool is_empty() const { return end <= first; }

  STREW_DETAIL_INLINE position_span shared_with(const position_span& other) const {
    return {greatest(first, other.first), least(end, other.end)};
  }

  /// The smallest span that holds both, with any gap between them.
  STREW_DETAIL_INLINE position_span joined(const position_span& other) const {
    if (other.is_empty()) return *this;
    if (is_empty()) return other;
    return {least(first, other.first), greatest(end, other.end)};
  }
};

/// A position on the host, which is read like the pointer that a device's kernels get.
struct known_position {
  int64_t value;

  STREW_DETAIL_INLINE int64_t operator*() const { return value; }
};

}  // namespace strew::detail
