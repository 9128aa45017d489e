// The check of a layout that was measured in another library's array.
#pragma once

#include "sources.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED geometry checked_geometry(const measured_layout& found, size_t element_bytes) {
  if (!found.is_even)
    fail<shape_error>({"the elements of an array do not lie at equal steps from its data(): copy them to a vector"});
  const bool is_vector = found.rank == 1;
  const integer_list strides = is_vector ? integer_list{found.down} : integer_list(found.down, found.across);
  return make_geometry(is_vector ? integer_list{found.rows} : integer_list(found.rows, found.columns), &strides,
                       element_bytes);
}

}  // namespace strew::detail
