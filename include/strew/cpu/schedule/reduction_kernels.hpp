// The interface between a reduction's passes, which are compiled once, and its inner loops, which know a call's types.
//
// In general a reduction has two steps. Items are folded into a state table that fits in a cache. Then its slots are
// finished into the outputs. Short sorted groups skip the table.
#pragma once

#include "../../reducers/writer.hpp"
#include "raw_output.hpp"
#include "state_table.hpp"
#include "work_lists.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

inline constexpr size_t max_staged_outputs = 8;

/// What the passes know of a call's types.
struct kernel_facts {
  int64_t row_bytes = 0;  // Of a slot's states
  /// The size of one column's state, whatever the kernels. Unlike row_bytes, it may affect the order of additions.
  int64_t state_bytes = 0;
  int64_t item_bytes = 0;  // For one column
  int64_t out_bytes = 0;   // For one column of all outputs
  int64_t run_lanes = 1;   // How many states share the items of a run
  bool rounds = false;     // Whether states round in float, so that long groups must be folded in pieces
  bool is_exact = false;   // Whether results have the same bits however the items are bracketed
  bool needs_count = false;
  bool finishes_any_group = false;    // Whether finish and fold_runs may be given empty ones
  bool ignores_empty_groups = false;  // Whether finish_empty does nothing
  bool states_are_results = false;    // Whether out can serve as the state table
  bool looks_up_runs = false;  // Whether results are written between look-ups, which streaming stores would hold up
  uint8_t dense_outputs = 0;   // Their number if all are dense, and else 0
  write_rules rules{};
  raw_output outputs[max_staged_outputs] = {};

  /// Where out is the state table, all groups start as empty ones. This is whether those with items must be cleared.
  bool clears_touched_groups() const { return !rules.include_self && (rules.keep_empty || needs_count); }
};

class reduction_kernels : public kernel_facts {
 public:
  reduction_kernels(const reduction_kernels&) = delete;
  reduction_kernels& operator=(const reduction_kernels&) = delete;

  /// Folds each run, and either finishes it or overwrites its slot. To finish, it needs only one slot, to work in.
  virtual void fold_runs(const destination& to, const run_list& runs, const state_table& table) const = 0;

  /// Appends items to their slots and counts. Returns false if it has left out one whose slot is outside the table.
  virtual bool fold_items(const batch_index& batch, const item_list& items, const state_table& table) const = 0;

  /// Empties some slots. If the table has no counts, slots outside it are passed over.
  virtual void clear(const state_table& table, const int64_t* slots, int64_t size, int64_t table_size) const = 0;

  /// Appends the first slots of `later` to those of `into`, but not their counts.
  virtual void merge(const state_table& into, const state_table& later, int64_t slots) const = 0;

  /// Writes the results of some slots.
  virtual void finish(const destination& to, const result_list& results, const state_table& table) const = 0;

  /// Writes the results of groups without items.
  virtual void finish_empty(const destination& to, int64_t first_group, int64_t last_group) const = 0;

  // Two more matter only where groups differ in their kernels (sorted/sections.hpp).

  /// Merges one slot of a group.
  virtual void merge_pieces(int64_t /*group*/, const state_table& into, const state_table& later) const {
    merge(into, later, 1);
  }

  /// Where on a merge path the task number `task` should start.
  virtual int64_t start_of_task(interval path, int64_t tasks, int64_t task) const {
    return path.first + share(path.size(), tasks, task).first;
  }

 protected:
  explicit reduction_kernels(const kernel_facts& facts) : kernel_facts(facts) {}
  ~reduction_kernels() = default;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
