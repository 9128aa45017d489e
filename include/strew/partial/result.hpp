// The states of a reduction whose items are still arriving.
#pragma once

#include <memory>

#include "states.hpp"

namespace strew {
namespace detail {

/// The positions that a partial result's items have taken.
struct position_range {
  int64_t first;
  int64_t end;

  bool is_empty() const { return first == end; }

  position_range joined(const position_range& other) const {
    if (is_empty() != other.is_empty()) return is_empty() ? other : *this;
    return {least(first, other.first), greatest(end, other.end)};
  }

  void check_apart(const position_range& other) const {
    if (is_empty() || other.is_empty() || end <= other.first || other.end <= first) return;
    fail<error>({"the partial results hold the positions [", first, ", ", end, ") and [", other.first, ", ", other.end,
                 "), which overlap: give each its own first_position, and merge neighbours"});
  }
};

template <class Reducer>
struct partial_contents {
  Reducer reducer;
  geometry shape;
  lasting_memory memory;
  position_range positions;

  state_array<Reducer> states() const {
    if (memory == nullptr) fail<error>({"the partial result has been moved from"});
    return {static_cast<unfinished_t<Reducer>*>(memory.get()), shape};
  }
};

}  // namespace detail

/// What make_partial returns; name it with auto or decltype. It owns its memory, and can be moved but not copied.
/// Under CUDA, destroying it waits for the device, as cudaFree does.
template <bool OnDevice, class Reducer, class Item, class Out>
class partial_result {
 public:
  /// Where the next item will stand: the number of items so far, if they began at 0.
  std::int64_t next_position() const { return inside_.positions.end; }

 private:
  friend detail::access;

  explicit partial_result(detail::partial_contents<Reducer> contents) : inside_(std::move(contents)) {}

  detail::partial_contents<Reducer> inside_;
};

}  // namespace strew
