// The shape checks of compact().
#pragma once

#include "compact.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void check_compact_shapes(const geometry& rows, const geometry& ids, const geometry& count,
                                                const geometry& table, int axis, int64_t room) {
  if (rows.rank != table.rank || !has_shape(rows, table, axis, greatest(rows.extent[axis], room))) {
    fail<shape_error>({"compact: rows has shape ", to_text(rows), " and the table ", to_text(table),
                       ": they must agree, but for room for at least ", room, " rows along axis ", axis});
  }
  if (ids.rank != 1 || ids.extent[0] < room) {
    fail<shape_error>({"compact: distinct_ids has shape ", to_text(ids),
                       ", but must be a vector with room for at least ", room, " ids"});
  }
  if (count.size() != 1) fail<shape_error>({"compact: count has shape ", to_text(count), ", but must be one integer"});
}

}  // namespace strew::detail
