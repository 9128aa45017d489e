// The arrays of one call, for the checks that need no types.
#pragma once

#include "overlap.hpp"

namespace strew::detail {

/// The most arrays that one call may have.
inline constexpr size_t max_arguments = 64;

/// The arrays of a call, outputs first, and what they imply for merging its axes.
struct argument_list {
  footprint all[max_arguments];
  size_t size = 0;

  /// The shapes of the arrays that have columns
  const geometry* with_columns[max_arguments];
  size_t with_columns_size = 0;

  /// Bit k is set if ids, or weights, vary along axis k. Such an axis cannot hold columns.
  unsigned id_axes = 0;
  unsigned weight_axes = 0;

  /// Bit k is set if a count must keep axis k: ids vary along it, or it has no ids or no weights that could be read.
  unsigned counted_axes = 0;

  /// Bit k is set if row i of argument k is read for item i alone.
  uint64_t in_step = 0;

  /// Adds an array that is checked only for overlap.
  void add(const footprint& array) { all[size++] = array; }

  /// Adds an array with a row for each item or group.
  void add_rows(const footprint& array);

  /// Adds the shape of items whose columns are not the elements of an array.
  void add_columns(const geometry& shape) { with_columns[with_columns_size++] = &shape; }

  /// Adds the ids of a look-up. `placed` has their strides on the items' axes.
  void add_ids(const footprint& array, const geometry& placed);

  /// Likewise for weights.
  void add_weights(const footprint& array, const geometry& placed);

  /// Likewise for weights that are computed from arrays in the list.
  void add_weight_axes(const geometry& placed);
};

/// Whether two arrays have the same elements at the same indices.
bool is_same_array(const footprint& a, const footprint& b);

/// Like check_overlap, but the first output, which has a row for each item, may be the very array of an input that is
/// read in step with it. Returns whether it is.
bool check_overlap_in_step(argument_list arguments, size_t outputs);

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "arguments.inl"
#endif
