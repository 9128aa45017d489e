// The arrays of one call, for the checks that need no types.
#pragma once

#include "overlap.hpp"

namespace strew::detail {

/// The most arrays that one call may have.
inline constexpr size_t max_arguments = 64;

/// The outputs come first.
struct argument_list {
  footprint all[max_arguments];
  size_t size = 0;

  /// The shapes of those that have columns
  const geometry* with_columns[max_arguments];
  size_t with_columns_size = 0;

  /// Bit k is set if ids, or weights, vary along axis k. Such an axis cannot hold columns.
  unsigned id_axes = 0;
  unsigned weight_axes = 0;

  /// Bit k is set if a count must keep axis k: ids vary along it, or it has no ids or no weights that could be read.
  unsigned counted_axes = 0;

  /// Bit k is set if row i of argument k is read for item i alone.
  uint64_t in_step = 0;

  void add(const footprint& array) { all[size++] = array; }

  void add_rows(const footprint& array) {
    in_step |= uint64_t{1} << size;
    add(array);
    with_columns[with_columns_size++] = array.shape;
  }

  /// `placed` has their strides on the items' axes.
  void add_ids(const footprint& array, const geometry& placed) {
    add(array);
    id_axes |= varying_axes(placed);
    counted_axes |= varying_axes(placed) | empty_axes(placed);
  }

  void add_weights(const footprint& array, const geometry& placed) {
    add(array);
    weight_axes |= varying_axes(placed);
    counted_axes |= empty_axes(placed);
  }

 private:
  static unsigned varying_axes(const geometry& shape) {
    unsigned axes = 0;
    for (int k = 0; k < shape.rank; ++k) axes |= shape.varies_along(k) ? 1U << k : 0;
    return axes;
  }

  static unsigned empty_axes(const geometry& shape) {
    unsigned axes = 0;
    for (int k = 0; k < shape.rank; ++k) axes |= shape.extent[k] == 0 ? 1U << k : 0;
    return axes;
  }
};

inline bool is_same_array(const footprint& a, const footprint& b) {
  bool same =
      a.address == b.address && a.element_bytes == b.element_bytes && !a.is_empty() && a.shape->rank == b.shape->rank;
  for (int k = 0; same && k < a.shape->rank; ++k)
    same = a.shape->extent[k] == b.shape->extent[k] &&
           (a.shape->extent[k] == 1 || a.shape->stride[k] == b.shape->stride[k]);
  return same;
}

/// check_overlap, where the first output has a row for each item, and so may be an input that is read in step with it.
/// Returns whether it is.
inline bool check_overlap_in_step(argument_list arguments, size_t outputs) {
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
