// Random problems, and random ways to phrase them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/operation.hpp"
#include "support/random.hpp"
#include "support/staged_call.hpp"

namespace strew_test {

enum class skew {
  uniform,
  hub,           // One group has most of the items.
  power_law,     // Groups of every size.
  mostly_empty,  // Long runs of empty groups, at the ends too.
};

// The sizes of a problem.
struct outline {
  shape extents;     // Of the items.
  shape id_extents;  // The same, or 1 where the ids are broadcast.
  std::size_t axis = 0;
  std::int64_t group_count = 0;
  skew spread = skew::uniform;
  bool drops_items = false;  // Where the kind of groups can say so.
};

// n rows of `width` into m groups.
outline rows(std::int64_t n, std::int64_t m, std::int64_t width, skew spread);

// Up to a few thousand elements, of any rank, that ids and offsets of type `id` can describe.
outline small_outline(random_source& random, const element_type& id);

// In both, the outline may shrink a little to suit `kind`.
reference::grouping random_grouping(random_source& random, outline sizes, group_kind kind, const element_type& id);
problem random_problem(random_source& random, const operation& op, const outline& sizes, group_kind kind);

// Makes one id the padding, in range or not, and strews it among the others.
void pad(random_source& random, reference::grouping& groups, const element_type& id);

// For an operation that narrows: takes a few values far outside the range of its output, which is 8 bits wide.
void add_outliers(random_source& random, problem& task);

// Makes the call include or keep old values, in half of the cases.
void maybe_use_old_values(random_source& random, const operation& op, problem& task);

// Values with full mantissas and scattered exponents: nearly any change in the order of a sum changes its bits.
double order_sensitive_value(random_source& random);
void make_order_sensitive(random_source& random, problem& task);

phrasing random_phrasing(random_source& random, group_kind kind);

}  // namespace strew_test
