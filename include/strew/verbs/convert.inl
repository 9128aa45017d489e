// The shape checks of conversions.
#pragma once

#include "convert.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED grouping check_conversion(group_spec spec, group_kind target, const footprint (&arguments)[2]) {
  const geometry& out = *arguments[0].shape;
  const int axis = spec.shape.rank - 1;
  const int64_t entries = out.extent[out.rank - 1];
  if (target == group_kind::offsets && entries == 0)
    fail<shape_error>({"out is empty, but there is always one offset"});
  spec.count = target == group_kind::offsets ? entries - 1 : entries;  // Heeded only where the input is an index

  grouping grouped = standalone_grouping(spec, {});
  if (is_per_item(target)) grouped.items = entries;
  const int64_t needed = is_per_item(target) ? entries : grouped.groups + (target == group_kind::offsets ? 1 : 0);
  if (!has_shape(out, spec.shape, axis, needed)) {
    fail<shape_error>({"out has shape ", to_text(out), " and ", arguments[1].name, " ", to_text(spec.shape),
                       ": they must agree but for ", needed, " entries along the last axis"});
  }
  check_overlap(arguments, 1, 2);
  return grouped;
}

}  // namespace strew::detail
