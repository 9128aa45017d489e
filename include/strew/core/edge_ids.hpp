// An id for each edge of a graph, in 32 bits where those suffice. The width is known only at run time, so that one
// kernel serves both.
#pragma once

#include <iterator>

#include "array.hpp"
#include "backend.hpp"

namespace strew::detail {

/// Points into ids of either width. Its members are all that strew asks of an iterator.
struct id_pointer {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = int64_t;
  using difference_type = int64_t;
  using pointer = void;
  using reference = int64_t;

  const uint32_t* narrow;  // Null if the ids are wide
  const int64_t* wide;
  int64_t at;

  STREW_DETAIL_INLINE int64_t operator*() const {
    return STREW_DETAIL_LIKELY(narrow != nullptr) ? int64_t{narrow[at]} : wide[at];
  }
  STREW_DETAIL_INLINE id_pointer operator+(int64_t steps) const { return {narrow, wide, at + steps}; }
};

/// Refers to `size` ids, each under `limit`. A device sorts no ids from 2^32 on, so its ids are always narrow.
template <bool OnDevice>
struct edge_ids {
  using iterator = std::conditional_t<OnDevice, const uint32_t*, id_pointer>;
  using memory_type = std::conditional_t<OnDevice, device_memory, any_memory>;

  int64_t size;
  int64_t limit;
  bool is_wide = !OnDevice && limit > int64_t{1} << 32;
  const void* first = nullptr;  // Stays null in a graph that scratch_bytes only measures

  template <class Id>
  static edge_ids at(const Id* ids, int64_t count, int64_t bound) {
    return {count, bound, sizeof(Id) == sizeof(int64_t), ids};
  }

  geometry shape() const { return {1, {size}, {1}}; }

  array<iterator, memory_type> as_array() const {
    const auto* const narrow = static_cast<const uint32_t*>(first);
    if constexpr (OnDevice) {
      return {narrow, shape()};
    } else {
      return {{is_wide ? nullptr : narrow, static_cast<const int64_t*>(first), 0}, shape()};
    }
  }

  id_groups<group_kind::index, array<iterator, memory_type>> as_index() const { return {as_array(), limit}; }
};

template <bool OnDevice>
struct owned_ids : edge_ids<OnDevice> {
  owned_memory memory = nullptr;

  int64_t bytes() const { return capped_product(this->size, this->is_wide ? sizeof(int64_t) : sizeof(uint32_t)); }

  void own(owned_memory block) {
    memory = std::move(block);
    this->first = memory.get();
  }

  /// Returns f(the ids, as a writable array of their own type).
  template <class F>
  auto visit(const F& f) const {
    if constexpr (!OnDevice) {
      if (this->is_wide) return f(array<int64_t*>{static_cast<int64_t*>(memory.get()), this->shape()});
    }
    return f(array<uint32_t*>{static_cast<uint32_t*>(memory.get()), this->shape()});
  }
};

}  // namespace strew::detail
