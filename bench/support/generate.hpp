#pragma once

#include <cstdint>

#include "support/graph.hpp"

namespace strew::bench {

// Ids in no order, whose k-th likeliest group has a probability proportional to k^-exponent. Seeded.
grouping power_law(std::int64_t items, std::int64_t groups, double exponent);

}  // namespace strew::bench
