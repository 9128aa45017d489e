// A reduction's kernels, as one row of the table in kernels/select_reduction.hpp gives them.
#pragma once

#include "reduction_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// A call as its inner loops get it. Only they know the three types.
struct kernel_arguments {
  const void* items;
  const void* reducer;
  const void* out;
  int64_t item_count;
  int64_t width;
  bool has_long_groups = false;  // On average
};

/// Folds some columns of runs: a block of so many vectors, which stay in registers. 0 stands for a row of any width.
struct block_kernel {
  void (*fold)(const kernel_arguments&, const destination&, const run_list&, const state_table&);
  int64_t vectors;
};

/// The entry points of one variant. Those that a call's kind of groups cannot reach are null.
struct inner_loops {
  int64_t lanes;          // The columns of a vector
  int64_t vector_bytes;   // Of a vector's state
  int64_t run_lanes = 1;  // As in kernel_facts

  bool is_self_contained = false;  // Whether the states need neither counts nor cuts, though the call's reducer does

  block_kernel blocks[5] = {};  // They get smaller, and a null kernel follows the last.

  bool (*fold_items)(const kernel_arguments&, const batch_index&, const item_list&, const state_table&) = nullptr;
  /// Null unless a row is one vector, and no item can be dropped. See fold_hub.hpp.
  void (*fold_hub)(const kernel_arguments&, const batch_index&, int64_t first_position, const uint16_t* places,
                   int64_t size, const state_table& slot) = nullptr;
  int64_t hub_stretch = tuning::hub_stretch;
  bool skips_outranked_items = false;  // In long groups. A hub's items then seldom wait for each other.

  void (*clear)(const kernel_arguments&, const state_table&, const int64_t*, int64_t, int64_t) = nullptr;
  void (*merge)(const kernel_arguments&, const state_table&, const state_table&, int64_t) = nullptr;
  void (*finish)(const kernel_arguments&, const destination&, const result_list&, const state_table&) = nullptr;
  void (*finish_empty)(const kernel_arguments&, const destination&, int64_t, int64_t) = nullptr;
};

/// How the rows of consecutive sorted items lie in memory.
enum class row_access { dense, strided, scattered };

class selected_kernels final : public reduction_kernels {
 public:
  /// The loops give `row_bytes` and `run_lanes`.
  selected_kernels(const kernel_facts& facts, const kernel_arguments& call, const inner_loops& loops, row_access rows);

  void fold_runs(const destination& to, const run_list& runs, const state_table& table) const override;
  bool fold_items(const batch_index& batch, const item_list& items, const state_table& table) const override;
  void clear(const state_table& table, const int64_t* slots, int64_t size, int64_t table_size) const override;
  void merge(const state_table& into, const state_table& later, int64_t slots) const override;
  void finish(const destination& to, const result_list& results, const state_table& table) const override;
  void finish_empty(const destination& to, int64_t first_group, int64_t last_group) const override;

  /// fold_items, with no look for a hub.
  bool fold_in_order(const batch_index& batch, const item_list& items, const state_table& table) const {
    return loops_.fold_items(call_, batch, items, table);
  }

 private:
  const block_kernel& block_at(int64_t first_vector) const;
  void fold_tile(const destination& to, run_list tile, const state_table& table) const;
  void fold_long_run(const destination& to, const run_list& run, const state_table& slot) const;
  bool fold_around_hub(const batch_index& batch, item_list list, const state_table& table, int64_t hub) const;

  kernel_arguments call_;
  inner_loops loops_;
  int64_t row_vectors_;
  bool is_one_block_ = true;
  int64_t tile_items_ = tuning::most_tile_items;
  int64_t sweep_lead_ = 0;  // See pass_prefetcher
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "selected_kernels.inl"
#endif
