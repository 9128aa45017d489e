// The shape checks of order_of and offsets_of.
#pragma once

#include "list_plan.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED grouping check_plan_list(const group_spec& spec, bool is_order, const footprint& out,
                                               int64_t highest_value) {
  if (!is_per_item(spec.kind) || spec.shape.rank != 1)
    fail<shape_error>({is_order ? "order_of" : "offsets_of", " needs a plan of an index of rank 1"});
  const grouping grouped = standalone_grouping(spec, {});
  const int64_t needed = is_order ? grouped.items : grouped.groups + 1;
  if (out.shape->rank != 1 || out.shape->extent[0] != needed) {
    fail<shape_error>(
        {"out has shape ", to_text(*out.shape), ", but the plan has ", needed, is_order ? " items" : " offsets"});
  }
  if (grouped.items - (is_order ? 1 : 0) > highest_value)
    fail<shape_error>({"out's type holds at most ", highest_value, ", but there are ", grouped.items, " items"});
  check_overlap(&out, 1, 1);
  return grouped;
}

}  // namespace strew::detail
