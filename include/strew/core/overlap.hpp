// Whether strided arrays share memory. Interleaved arrays, such as disjoint columns of one matrix, do not.
#pragma once

#include "geometry.hpp"

namespace strew::detail {

/// The memory of one argument. Iterators have no address, and are not checked.
struct footprint {
  const char* name;
  const void* address;
  int64_t element_bytes;
  const geometry* shape;

  bool is_empty() const { return address == nullptr || shape->is_empty(); }
};

/// Throws if one of the first `outputs` of the `count` arguments overlaps itself or any other.
void check_overlap(const footprint* arguments, size_t outputs, size_t count);

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "overlap.inl"
#endif
