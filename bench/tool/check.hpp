#pragma once

#include <optional>
#include <string>

#include "tool/workload.hpp"

namespace strew::bench {

// The first difference from the plain loop, in words, if there is one.
//
// Sums, products and selections of a workload's values are exact in any order, so they may differ only by the rounding
// of the result. Other results may also differ by what rounding adds up to over the items of their group, but in
// float by no more than strew's promise for sums allows, however long the group.
std::optional<std::string> find_mismatch(const workload& work, const results& actual);

}  // namespace strew::bench
