// The shape checks of dot.
#pragma once

#include "dot.hpp"

namespace strew::detail {

/// The bounds always hold, but analysers cannot tell.
inline int last_axis_of(const geometry& shape) { return clamp(shape.rank, 1, max_rank) - 1; }

STREW_DETAIL_COMPILED geometry check_dot_rows(const char* name, const geometry& array, const geometry& products) {
  geometry rows = products;
  const int last = last_axis_of(products);
  if (last > 0) rows.extent[last] = 1;
  if (last > 0 && array.rank == last) rows.rank = last;
  if (!same_extents(array, rows)) {
    fail<shape_error>({name, " has shape ", to_text(array), " and the items ", to_text(products),
                       ": they must agree but for the last axis"});
  }
  return rows;
}

STREW_DETAIL_COMPILED problem check_dot(const geometry& shape, int axis, const settings& asked,
                                        const argument_list& arguments) {
  const geometry rows = check_dot_rows("out", *arguments.all[0].shape, shape);
  const int last = last_axis_of(shape);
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
