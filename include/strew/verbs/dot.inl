// The shape checks of dot.
#pragma once

#include "dot.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED problem check_dot(const geometry& shape, int axis, const settings& asked,
                                        const argument_list& arguments) {
  geometry rows = shape;
  const int last = clamp(shape.rank, 1, max_rank) - 1;  // The bounds always hold, but analysers cannot tell.
  if (last > 0) rows.extent[last] = 1;
  const geometry& out = *arguments.all[0].shape;
  if (last > 0 && out.rank == last) rows.rank = last;
  if (!same_extents(out, rows)) {
    fail<shape_error>(
        {"out has shape ", to_text(out), " and the items ", to_text(shape), ": they must agree but for the last axis"});
  }
  if (last > 0 && ((arguments.id_axes | arguments.weight_axes) >> last & 1U) != 0) {
    fail<shape_error>(
        {"dot needs weights and groups that are the same all along the last axis; use strew::transformed"});
  }
  check_overlap(arguments.all, 1, arguments.size);
  const grouping grouped{group_kind::size,       {}, axis, shape.extent[axis], shape.extent[axis], 1,
                         asked.skip_out_of_range};
  layout merged = make_layout(rows, grouped, nullptr, 0, ~0U);
  merged.column_axis = last > 0 ? last : -1;
  merged.width = merged.full_width = last > 0 ? shape.extent[last] : 1;
  return {grouped, merged, asked};
}

}  // namespace strew::detail
