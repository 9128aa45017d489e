// Picks the pass of an update.
#pragma once

#include "../../ids/distinct.hpp"
#include "../forwarding_kernels.hpp"
#include "../unsorted/unsorted_pass.hpp"
#include "owner_pass.hpp"
#include "update.hpp"
#include "winner_pass.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED void put_rows(const host_context& context, const problem& call, const id_lines& ids,
                                    const copy_kernels& kernels) {
  const copy_job work{call.merged, ids, kernels};
  const bool is_narrow = work.row_bytes() <= tuning::direct_row_bytes;
  if (work.items() / (is_narrow ? tuning::narrow_items_to_repeat : tuning::items_to_repeat) >= work.groups() &&
      work.items() < UINT32_MAX)
    return run_batches<winner_pass>(context, call, work);
  run_batches<owner_pass>(context, call, work);
}

STREW_DETAIL_COMPILED bool adds_in_place(const host_context& context, const problem& call, const id_lines& ids,
                                         bool rounds) {
  return call.merged.full_width > 1 && !call.merged.is_empty() &&
         call.grouped.items / tuning::items_to_repeat < call.grouped.groups && !has_common_id(ids) &&
         (!rounds || with_sizes_counted(context, ids).has_only_short_groups);
}

STREW_DETAIL_COMPILED void add_in_place(const host_context& context, const problem& call, const id_lines& ids,
                                        const copy_kernels& kernels) {
  run_batches<owner_pass>(context, call, copy_job{call.merged, ids, kernels});
}

/// Writes the result of group g to row rows[g] of its line.
class redirected_kernels final : public forwarding_kernels {
 public:
  redirected_kernels(const reduction_kernels& inner, const int64_t* rows, const addressing& lines)
      : forwarding_kernels(inner), rows_(rows), lines_(lines) {
    states_are_results = false;
  }

  void finish(const destination& to, const result_list& results, const state_table& table) const override {
    const int64_t* line = rows_ + lines_.offset(to.batch);
    int64_t rows[tuning::block];
    for (int64_t k = 0; k < results.size; ++k) rows[k] = line[to.first_group + results.groups[k]];
    inner_.finish({to.batch}, {results.slots, rows, results.counts, results.size}, table);
  }

 private:
  const int64_t* rows_;
  addressing lines_;
};

STREW_DETAIL_COMPILED void update_by_ids(const host_context& context, const problem& call, const id_lines& ids,
                                         const reduction_kernels& kernels) {
  const id_lines sized = with_group_sizes(context, call, ids, kernels);
  const unsorted_pass::job work{{call.merged, sized, kernels}, &unsorted_pass::fold_in_pieces};
  if (work.groups() / tuning::most_rows_per_item <= work.items() || call.merged.is_empty() ||
      (kernels.states_are_results && !work.cuts_long_groups()))
    return run_unsorted_pass(context, call, work);

  scratch_pile memory(context);
  const auto found = rank_ids(context, ids, call.asked, memory);
  const id_lines ranks = packed_ids(found.grouped, group_kind::index, found.groups, work.items());
  const redirected_kernels by_rank(kernels, found.ids, call.merged.address(call.grouped.packed_lines(found.room)));
  run_batches<unsorted_pass>(context, {found.grouped, call.merged, call.asked},
                             unsorted_pass::job{{call.merged, ranks, by_rank}, work.cutting_fold});
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
