// Runs the batches that differ only in their weights as one.
//
// Heads, and the t results of weighted_scatter, are such sets of weights. So are the heads of [n, heads] times
// [n, heads, d]. To the passes, a slot holds the states of all
// sets, one after another. The inner loops are called for each set on a tile of items that stays in cache, so the ids
// are decoded and partitioned once, and each row comes from memory once.
#pragma once

#include "../../core/backend.hpp"
#include "selected_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Which of a call's batch axes runs over sets of weights, or -1. Bit k of `axes` is set if axis k may.
int weight_set_axis(const problem& call, unsigned axes);

/// For a call of one column, the layout whose columns are the axes of weights that `count` arrays all have adjacent.
/// Each stays among the batch axes, with an extent of 1, so that the arrays' other strides hold.
layout with_weights_as_columns(const problem& call, const addressing* const* arrays, size_t count);

class weight_set_kernels final : public reduction_kernels {
 public:
  /// `axis` is the call's weight_set_axis.
  weight_set_kernels(const problem& call, int axis, const selected_kernels& one_set);

  /// The same call, with the sets as more columns.
  const problem& call() const { return call_; }

  void fold_runs(const destination& to, const run_list& runs, const state_table& table) const override;
  bool fold_items(const batch_index& batch, const item_list& items, const state_table& table) const override;
  void clear(const state_table& table, const int64_t* slots, int64_t size, int64_t table_size) const override;
  void merge(const state_table& into, const state_table& later, int64_t slots) const override;
  void finish(const destination& to, const result_list& results, const state_table& table) const override;
  void finish_empty(const destination& to, int64_t first_group, int64_t last_group) const override;

 private:
  state_table in_set(const state_table& table, int64_t set) const;
  batch_index in_set(batch_index batch, int64_t set) const;

  problem call_;
  const selected_kernels& one_set_;
  int axis_;
  int64_t sets_;
  int64_t tile_items_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "weight_sets.inl"
#endif
