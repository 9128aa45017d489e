// A call of attention whose shapes have been checked.
#pragma once

#include "grouping.hpp"
#include "options.hpp"

namespace strew::detail {

/// Scores are [items, heads], and values [items, heads, width]. Without `has_heads` they lack axis 1, and heads is 1.
struct attention_problem {
  grouping grouped;  // Along axis 0
  settings asked;
  bool has_heads;
  int64_t heads;
  int64_t width;

  /// The axis of a head's columns, in the values and in out. It is also that of the two stats.
  int last_axis() const { return has_heads ? 2 : 1; }
};

}  // namespace strew::detail
