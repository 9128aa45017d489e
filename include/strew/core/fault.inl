// The message for each kind of fault.
#pragma once

#include "fault.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void report(const fault& found, const char* name, bool is_unsigned) {
  const int64_t at = found.position;
  const phrase value = is_unsigned ? phrase(static_cast<uint64_t>(found.value)) : phrase(found.value);
  const phrase bound = found.bound == unknown_items ? phrase("2^62") : phrase(found.bound);
  const bool has_feature = found.feature >= 0;
  const auto fail_entry = [&](const char* before, const char* after) {
    fail<index_error>({name, "[", at, "] = ", value, has_feature ? " in feature " : "",
                       has_feature ? phrase(found.feature) : phrase(""), before, bound, after},
                      at);
  };
  switch (found.kind) {
    case fault_kind::out_of_range: fail_entry(" is out of range: ids must be in [0, ", ")"); break;
    case fault_kind::out_of_order: fail_entry(" is less than the ", " before it: the entries must be sorted"); break;
    case fault_kind::bad_offset: fail_entry(" is out of range: it must be in [0, ", "]"); break;
    case fault_kind::bad_length: fail_entry(" is negative, or takes the total past ", " items"); break;
    case fault_kind::items_left_out: fail_entry(" leaves items in no group: it must be ", ""); break;
    case fault_kind::spans_overlap:
      fail<error>({"both partial results span the positions [", value, ", ", bound,
                   "): give each its own first_position, and merge neighbours"});
    case fault_kind::bad_step: fail<error>({name, " is ", value, ", but steps count from 1"});
    case fault_kind::bad_rate: fail<error>({"the optimiser's rate is not finite"});
    default: break;
  }
  fail<index_error>({name, " add up to ", value, " at ", name, "[", at, "], but there are ", bound, " items"}, at);
}

}  // namespace strew::detail
