// What can be wrong with an id, an offset or a length. Both back ends report through here, with the same errors.
#pragma once

#include "error.hpp"
#include "grouping.hpp"

namespace strew::detail {

enum class fault_kind : int32_t {
  none,
  out_of_range,    // An id outside [0, bound)
  out_of_order,    // An id or offset less than the one before it, which is `bound`
  bad_offset,      // An offset outside [0, bound]
  bad_length,      // A negative length, or one that takes the total past `bound`
  short_lengths,   // The lengths add up to `value`, which is less than `bound`
  items_left_out,  // The first or last offset is not `bound`, where every item needs a group
  spans_overlap,   // Two partial results that are to be merged both span the positions [value, bound)
  bad_step,        // An optimiser's step is `value`, which is less than 1
  bad_rate,        // An optimiser's rate is infinite or NaN
};

/// A bad entry, as a back end finds it.
struct fault {
  fault_kind kind = fault_kind::none;
  int64_t position = 0;
  int64_t value = 0;  // With the bits of the entry, if its type is unsigned
  int64_t bound = 0;
  int64_t feature = -1;  // In a call with many tables
};

/// The feature of an entry of offsets, starts or lengths, where each feature has `batch` of the bags. -1 if there are
/// no features.
STREW_DETAIL_INLINE int64_t feature_of_entry(group_kind kind, int64_t position, int64_t bags, int64_t batch) {
  return batch == 0 || is_per_item(kind) ? -1 : least(position, bags - 1) / batch;
}

/// The rule for one entry of an index, offsets or starts, given the entry before it (or itself, if it is the first).
STREW_DETAIL_INLINE fault check_entry(group_kind kind, bool skip_out_of_range, int64_t items, int64_t groups,
                                      int64_t previous, int64_t value) {
  if (!is_per_item(kind)) {
    if (!in_range(value, items + 1)) return {fault_kind::bad_offset, 0, value, items};
  } else if (!skip_out_of_range && !in_range(value, groups)) {
    return {fault_kind::out_of_range, 0, value, groups};
  }
  if (kind != group_kind::index && value < previous) return {fault_kind::out_of_order, 0, value, previous};
  return {};
}

/// Throws the error for a fault in the array `name`. `is_unsigned` tells how to print the entry.
[[noreturn]] void report(const fault& found, const char* name, bool is_unsigned);

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "fault.inl"
#endif
