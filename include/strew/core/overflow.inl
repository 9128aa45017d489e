// The message for a result that its output cannot hold.
#pragma once

#include <string>

#include "overflow.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void report(const signed_magnitude& found, const output_range& out, const char* what,
                                  const char* whose) {
  const std::string name = whose + (out.output < 0 ? "out" : "output " + std::to_string(out.output));
  if (found.is_negative)
    fail<error>({name, "'s type holds at least ", out.lowest_value, ", but ", what, " is -", found.magnitude});
  fail<error>({name, "'s type holds at most ", out.highest_value, ", but ", what, " is ", found.magnitude});
}

STREW_DETAIL_COMPILED void throw_if_any(const overflow_log& log, const output_range& out) {
  if (log.worst().magnitude != 0) report(log.worst(), out);
}

}  // namespace strew::detail
