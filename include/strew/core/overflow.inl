// The message for a result that its output cannot hold.
#pragma once

#include "overflow.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void report(const signed_magnitude& found, const output_range& out, const char* what,
                                  const char* whose) {
  const char* const name = out.output < 0 ? "out" : "output ";
  const phrase number = out.output < 0 ? phrase("") : phrase(out.output);
  if (found.is_negative) {
    fail<error>(
        {whose, name, number, "'s type holds at least ", out.lowest_value, ", but ", what, " is -", found.magnitude});
  }
  fail<error>(
      {whose, name, number, "'s type holds at most ", out.highest_value, ", but ", what, " is ", found.magnitude});
}

STREW_DETAIL_COMPILED void throw_if_any(const overflow_log& log, const output_range& out) {
  if (log.worst().magnitude != 0) report(log.worst(), out);
}

}  // namespace strew::detail
