// All that decides a routine's answer, and the answer by plain loops.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "behaviour/numerics/support/routine.hpp"

namespace strew_test::numerics {

using estimates = std::vector<tensor<estimate>>;

struct exercise {
  tensor<double> source;  // The items or their table. For the backward pass of a softmax, the forward pass's items.
  reference::grouping groups;
  std::optional<reference::grouping> lookup;  // The ids, lined up with the source; their count is the table's.
  tensor<double> weights;                     // Lined up with the items.
  std::int64_t sets = 0;                      // Of weights. Unless it is 0, items and results gain a leading axis.

  std::vector<tensor<double>> old;  // One for each formula, as is `upstream`; a softmax has one of that.
  std::vector<tensor<double>> upstream;
  reference::old_values old_use;
  bool split_ties = false;
  bool scale_by_frequency = false;

  std::size_t axis() const { return groups.axis + (sets > 0 ? 1 : 0); }
  shape item_extents() const;
  shape result_extents(const routine& verb) const;
};

// The outputs of the forward pass, with the positions after their values.
estimates forward(const routine& verb, const exercise& task);

// What the routine must write.
estimates answer(const routine& verb, const exercise& task);

// Puts NaN into each value and weight that belongs to no group, and so must not matter.
void poison_the_unused(exercise& task);

// Σ upstream · forward, over the finite results.
long double loss(const routine& verb, const exercise& task);

// The arrays whose gradients a backward pass writes, in that order.
std::vector<tensor<double>*> parameters(const routine& verb, exercise& task);

}  // namespace strew_test::numerics
