// The interface between the passes over sheets, which are compiled once, and their inner loops.
//
// Those loops take one value at a time, so a state is that of one column.
#pragma once

#include "../raw_output.hpp"
#include "../selected_kernels.hpp"
#include "row_list.hpp"
#include "sheet.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class sheet_flattener;

struct sheet_kernels {
  kernel_arguments call;
  int64_t item_bytes;          // For one column
  bool runs_in_lanes = false;  // See fills_sheet_lanes

  /// For offsets: folds and finishes each run. Returns false for bad ones.
  bool (*reduce_runs)(const kernel_arguments&, const sheet&) = nullptr;

  // All the rest is for groups that come as ids.

  /// Appends items to their slots and counts. Returns false if it has left out one whose id is out of range.
  bool (*fold)(const kernel_arguments&, const sheet&, const sheet_table&) = nullptr;
  /// Null, or else `fold` by way of `fold_list`, for items with the strides `values`. It is a pointer so that a file
  /// whose items cannot be flattened need not compile it.
  bool (*flatten)(sheet_flattener&, const sheet_kernels&, const sheet&, const sheet_table&) = nullptr;
  void (*fold_list)(const kernel_arguments&, const row_list&, const sheet_table&) = nullptr;
  const addressing* values = nullptr;

  void (*merge)(const kernel_arguments&, const state_table& into, const state_table& later, int64_t slots) = nullptr;
  void (*finish)(const kernel_arguments&, const sheet&, const sheet_table&) = nullptr;

  const void* identity = nullptr;
  int64_t state_bytes = 0;
  bool starts_at_zero = false;  // Whether the identity is known to have only bits that are 0
  bool rounds = false;          // Whether states round in float, so that long groups must be folded in pieces
  bool needs_count = false;
  bool looks_up = false;  // Whether items are looked up by id, which the loops over sheets do not prefetch
  write_rules rules{};
  raw_output states_in_out{};  // Null unless the types let out serve as the table
};

/// Gives each item of a sheet its group's row, or the reverse. Returns false if an id was out of range.
struct sheet_copier {
  const void* call;
  bool (*copy)(const void* call, const sheet&);
  int64_t value_bytes;
  bool runs_in_lanes = false;  // See fills_sheet_lanes

  // Null unless rows of adjacent columns are copied bit for bit.
  raw_output per_item{};
  raw_output per_group{};
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
