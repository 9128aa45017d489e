#pragma once

#include <cstdint>

#include "support/graph.hpp"

namespace strew::bench {

// Ids in no order, whose k-th likeliest group has a probability proportional to k^-exponent. Seeded.
grouping power_law(std::int64_t items, std::int64_t groups, double exponent);

// Ids in no order: the middle group with a probability of `hub_share`, else any group alike. Seeded.
grouping uniform(std::int64_t items, std::int64_t groups, double hub_share);

// A row for each item, drawn uniformly and independently of the ids above. Seeded.
grouping random_sources(std::int64_t items, std::int64_t rows);

// `size` items to each group in turn.
grouping equal_groups(std::int64_t groups, std::int64_t size);

}  // namespace strew::bench
