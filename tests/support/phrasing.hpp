// One problem can be put to the library in many ways, and all of them must give the reference's answer.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "support/backend.hpp"
#include "support/operation.hpp"
#include "support/placed_tensor.hpp"
#include "support/reference.hpp"

namespace strew_test {

enum class dim_style { implied_if_possible, from_the_front, from_the_end };

// What must not change the answer.
struct phrasing {
  group_kind kind = group_kind::index;
  bool planned = false;
  bool states_count = false;
  dim_style dim = dim_style::implied_if_possible;
  bool expands_groups = false;  // To the items' whole shape, with strides of 0, as frameworks do.
  bool any_order = false;
  bool unchecked = false;
  layout input_layout = layout::dense;
  layout groups_layout = layout::dense;
  layout out_layout = layout::dense;
};

// Each kind of groups that can express them, directly and through a plan.
std::vector<phrasing> phrasings_of(const reference::grouping& groups);

struct staged_groups {
  raw_groups raw;
  std::optional<int> dim;  // What the call must say.
};

staged_groups stage_groups(const backend& owner, const element_type& id, const reference::grouping& groups,
                           const shape& item_extents, const phrasing& how);

int dim_for(std::size_t axis, std::size_t rank, dim_style style);

// Keeps the axes up to `axis`.
void drop_trailing_unit_axes(raw_view& view, std::size_t axis);

}  // namespace strew_test
