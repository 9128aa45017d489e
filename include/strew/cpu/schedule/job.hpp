// One reduction, as the passes see it: with its types erased.
#pragma once

#include "../ids/id_lines.hpp"
#include "../runtime/scratch.hpp"
#include "reduction_kernels.hpp"
#include "staging.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class block_partition;
struct fused_gather;

struct reduction_job {
  const layout& merged;
  const id_lines& ids;
  const reduction_kernels& kernels;
  const fused_gather* then = nullptr;       // Only for sorted groups
  const block_partition* blocks = nullptr;  // Only for unsorted ids that are local

  int64_t items() const { return ids.grouped.items; }
  int64_t groups() const { return ids.grouped.groups; }
  int64_t out_row_bytes() const { return capped_product(merged.width, kernels.out_bytes); }

  /// Whether unsorted groups may be too long to fold in one chain.
  bool cuts_long_groups() const {
    return kernels.rounds && items() > tuning::longest_chain && !ids.has_only_short_groups;
  }

  /// Whether sorted ids are folded item by item. Finding the runs of tiny groups would cost more than folding them.
  bool folds_tiny_groups_into_out() const {
    return kernels.states_are_results && then == nullptr && items() / tuning::tiny_group_items < groups();
  }

  /// How many sorted groups are folded before any is finished.
  int64_t run_table_slots() const {
    return clamp(tuning::run_table_bytes / kernels.row_bytes, int64_t{1}, least(groups(), tuning::block));
  }

  /// The cost of one batch, in bytes of streaming.
  int64_t batch_bytes() const {
    const int64_t item = capped_sum(capped_product(merged.width, kernels.item_bytes), tuning::item_overhead_bytes);
    return capped_sum(capped_product(items(), item), capped_product(groups(), out_row_bytes()));
  }

  /// The first output as a state table, for kernels whose states are results.
  state_table out_as_table(const batch_index& batch) const {
    return {kernels.outputs[0].row(batch, 0), kernels.outputs[0].row_pitch(), nullptr, 0};
  }

  /// How many groups are staged at once; 0 if results go straight to the outputs.
  int64_t window() const {
    const bool streams = is_large_output(groups(), out_row_bytes()) &&
                         out_row_bytes() <= tuning::widest_staged_row_bytes && kernels.dense_outputs > 0 &&
                         !kernels.looks_up_runs && kernels.rules.overwrites() && prefers_streaming();
    return streams ? greatest<int64_t>(
                         tuning::staging_bytes * static_cast<int64_t>(kernels.dense_outputs) / out_row_bytes(), 1)
                   : 0;
  }

  /// The scratch that a result_stream needs.
  STREW_DETAIL_NOINLINE int64_t staging_bytes() const {
    return window() == 0 ? 0
                         : round_to_cache_lines(window() * out_row_bytes()) + cache_line * int64_t{max_staged_outputs};
  }
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
