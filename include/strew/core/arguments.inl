// Lists the arrays of a call, and finds an output that is one of its inputs.
#pragma once

#include "arguments.hpp"

namespace strew::detail {

/// Bit k is set if the array varies along axis k.
inline unsigned varying_axes(const geometry& shape) {
  unsigned axes = 0;
  for (int k = 0; k < shape.rank; ++k) axes |= shape.varies_along(k) ? 1U << k : 0;
  return axes;
}

/// Bit k is set if axis k has no elements.
inline unsigned empty_axes(const geometry& shape) {
  unsigned axes = 0;
  for (int k = 0; k < shape.rank; ++k) axes |= shape.extent[k] == 0 ? 1U << k : 0;
  return axes;
}

STREW_DETAIL_COMPILED void argument_list::add_rows(const footprint& array) {
  in_step |= uint64_t{1} << size;
  add(array);
  add_columns(*array.shape);
}

STREW_DETAIL_COMPILED void argument_list::add_ids(const footprint& array, const geometry& placed) {
  add(array);
  id_axes |= varying_axes(placed);
  counted_axes |= varying_axes(placed) | empty_axes(placed);
}

STREW_DETAIL_COMPILED void argument_list::add_weights(const footprint& array, const geometry& placed) {
  add(array);
  add_weight_axes(placed);
}

STREW_DETAIL_COMPILED void argument_list::add_weight_axes(const geometry& placed) {
  weight_axes |= varying_axes(placed);
  counted_axes |= empty_axes(placed);
}

STREW_DETAIL_COMPILED bool is_same_array(const footprint& a, const footprint& b) {
  bool same =
      a.address == b.address && a.element_bytes == b.element_bytes && !a.is_empty() && a.shape->rank == b.shape->rank;
  for (int k = 0; same && k < a.shape->rank; ++k)
    same = a.shape->extent[k] == b.shape->extent[k] &&
           (a.shape->extent[k] == 1 || a.shape->stride[k] == b.shape->stride[k]);
  return same;
}

STREW_DETAIL_COMPILED bool check_overlap_in_step(argument_list arguments, size_t outputs) {
  bool is_input = false;
  for (size_t k = outputs; k < arguments.size; ++k) {
    if ((arguments.in_step >> k & 1U) == 0 || !is_same_array(arguments.all[0], arguments.all[k])) continue;
    arguments.all[k].address = nullptr;
    is_input = true;
  }
  check_overlap(arguments.all, outputs, arguments.size);
  return is_input;
}

}  // namespace strew::detail
