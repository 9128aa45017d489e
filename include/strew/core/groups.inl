// The check of the counts that users state.
#pragma once

#include "groups.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED int64_t checked_count(const char* what, int64_t count) {
  if (!in_range(count, size_limit)) fail<shape_error>({what, " is ", count, ", but must be in [0, 2^62)"});
  return count;
}

}  // namespace strew::detail
