// Random problems for lazy operations.
#pragma once

#include <cstdint>

#include "support/generators.hpp"
#include "support/item_maker.hpp"

namespace strew_test {

// Of those that `op` is compiled for.
phrasing random_lazy_phrasing(random_source& random, const operation& op);

// Changes the outline as far as `op` needs: a quantised table has rank 2, and dot needs columns. If the style drops
// items, some groups lose all of theirs. `t` is the number of sets of weights for weighted_scatter, or 0 for weights
// [n].
problem random_lazy_problem(random_source& random, const backend& owner, const operation& op, outline sizes,
                            const phrasing& how, const item_style& style, std::int64_t t);

}  // namespace strew_test
