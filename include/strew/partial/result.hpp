// The states of a reduction whose items are still arriving.
#pragma once

#include <utility>

#include "states.hpp"

namespace strew {
namespace detail {

inline void check_positions_apart(const coverage& a, const coverage& b) {
  if (a.is_empty() || b.is_empty() || a.end_position <= b.first_position || b.end_position <= a.first_position) return;
  fail<error>({"the partial results span the positions [", a.first_position, ", ", a.end_position, ") and [",
               b.first_position, ", ", b.end_position,
               "), which overlap: give each its own first_position, and merge neighbours"});
}

template <class Reducer>
struct partial_contents {
  Reducer reducer;
  geometry shape;
  lasting_memory memory;
  coverage covered;

  state_array<Reducer> states() const {
    if (memory == nullptr) fail<error>({"the partial result has been moved from"});
    return {static_cast<unfinished_t<Reducer>*>(memory.get()), shape};
  }

  /// A call that only measures its scratch must leave no trace.
  template <class Policy>
  void record(const Policy& policy, const coverage& reached) {
    if (!backend<Policy>::only_measures(policy)) covered = reached;
  }
};

}  // namespace detail

/// What make_partial returns; name it with auto or decltype. It owns its memory, and can be moved but not copied.
/// Under CUDA, destroying it waits for the device, as cudaFree does.
template <bool OnDevice, class Reducer, class Item, class... Outs>
class partial_result {
 public:
  /// Where the next item will stand: the number of items so far, if they began at 0.
  std::int64_t next_position() const { return inside_.covered.end_position; }

 private:
  friend detail::access;

  explicit partial_result(detail::partial_contents<Reducer> contents) : inside_(std::move(contents)) {}

  detail::partial_contents<Reducer> inside_;
};

}  // namespace strew
