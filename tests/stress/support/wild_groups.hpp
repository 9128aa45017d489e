// Groups that may be wrong in any way, and what they mean according to the manual.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "stress/support/subject.hpp"

namespace strew_test::stress {

struct wild_groups : staged_groups {
  bool skip_out_of_range = false;
};

// Says `groups` as `how` asks, and then may change entries, extents, strides and all that goes with them. The reduced
// axis stays what it is, or becomes none of the items'.
wild_groups random_wild_groups(random_source& random, const subject& verb, const backend& owner,
                               const reference::grouping& groups, const shape& items, const phrasing& how);

// Nothing if a checked call must refuse them. `count` is out's number of groups, which a softmax does not have.
std::optional<reference::grouping> meaning_of(const wild_groups& groups, const element_type& id, const shape& items,
                                              std::size_t axis, std::optional<std::int64_t> count);

std::string describe(const wild_groups& groups, const element_type& id);

}  // namespace strew_test::stress
